#include "io/script/jsc.hpp"

#include <jsc/jsc.h>
#include <boost/locale/encoding_utf.hpp>

#include <functional>
#include <mutex>
#include <numeric>
#include <span>
#include <stdexcept>

#include "io/formats/charset/names.hpp"

namespace segue::javascript {
namespace {

namespace conv = boost::locale::conv;

void set_options() {
  // A helper thread would inherit its worker's CPU, and take its time at moments of its own.
  jsc_options_set_boolean("useConcurrentJIT", FALSE);
  jsc_options_set_boolean("useConcurrentGC", FALSE);
  jsc_options_set_uint("numberOfGCMarkers", 1);
  // The time limit is looked for in loops, in place of a signal that patches running code.
  jsc_options_set_boolean("usePollingTraps", TRUE);
  // A tail call would take its line out of an error's stack.
  jsc_options_set_boolean("useTailCalls", FALSE);
  // Nothing outlives a message, so a heap that stays in the cache is collected almost for free.
  jsc_options_set_uint("largeHeapSize", 1U << 18U);
}

}  // namespace

Context make_context() {
  static std::once_flag options_are_set;
  std::call_once(options_are_set, set_options);
  return Context(JSGlobalContextCreate(nullptr));
}

// The library's own conversions take one character at a time, so ASCII is widened and narrowed
// here.

String to_js(std::string_view text) {
  std::u16string wide;
  try {
    wide = charset::is_plain(text)
               ? std::u16string(text.begin(), text.end())
               : conv::utf_to_utf<char16_t>(text.begin(), text.end(), conv::stop);
  } catch (const conv::conversion_error&) {
    throw std::runtime_error("the text is not UTF-8");
  }
  return String(
      JSStringCreateWithCharacters(reinterpret_cast<const JSChar*>(wide.data()), wide.size()));
}

std::string to_utf8(const String& string) {
  const std::span wide(JSStringGetCharactersPtr(string.get()), JSStringGetLength(string.get()));
  if (std::reduce(wide.begin(), wide.end(), JSChar{0}, std::bit_or()) < 0x80) {
    return {wide.begin(), wide.end()};
  }
  return conv::utf_to_utf<char>(wide.data(), wide.data() + wide.size());
}

std::string to_utf8(JSContextRef context, JSValueRef value) {
  const String string(JSValueToStringCopy(context, value, nullptr));
  return string ? to_utf8(string) : "";
}

JSValueRef make_error(JSContextRef context, const std::string& cause) {
  JSValueRef message = JSValueMakeString(context, to_js(conv::utf_to_utf<char>(cause)).get());
  return JSObjectMakeError(context, 1, &message, nullptr);
}

JSValueRef property_of(JSContextRef context, JSValueRef object, std::string_view name) {
  return JSObjectGetProperty(context, JSValueToObject(context, object, nullptr), to_js(name).get(),
                             nullptr);
}

HeldSignals::HeldSignals() noexcept {
  sigset_t held{};
  sigfillset(&held);
  for (const int own : {SIGUSR1, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    sigdelset(&held, own);
  }
  pthread_sigmask(SIG_BLOCK, &held, &before_);
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace segue::javascript
