#include "io/script/jsc.hpp"

#include <jsc/jsc.h>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <mutex>
#include <stdexcept>

namespace segue::javascript {
namespace {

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
  jsc_options_set_uint("largeHeapSize", 1U << 20U);
}

}  // namespace

Context make_context() {
  static std::once_flag options_are_set;
  std::call_once(options_are_set, set_options);
  return Context(JSGlobalContextCreate(nullptr));
}

String to_js(std::string_view text) {
  // Only this way makes a string of one byte a character, and it ends at the first zero.
  if (std::ranges::all_of(text, [](char each) { return static_cast<signed char>(each) > 0; })) {
    return String(JSStringCreateWithUTF8CString(std::string(text).c_str()));
  }
  namespace conv = boost::locale::conv;
  try {
    const std::u16string wide = conv::utf_to_utf<char16_t>(text.begin(), text.end(), conv::stop);
    return String(
        JSStringCreateWithCharacters(reinterpret_cast<const JSChar*>(wide.data()), wide.size()));
  } catch (const conv::conversion_error&) {
    throw std::runtime_error("the text is not UTF-8");
  }
}

std::string to_utf8(const String& string) {
  if (!string) return {};
  std::string text(JSStringGetMaximumUTF8CStringSize(string.get()), '\0');
  text.resize(
      std::max<std::size_t>(JSStringGetUTF8CString(string.get(), text.data(), text.size()), 1) - 1);
  return text;
}

std::string to_utf8(JSContextRef context, JSValueRef value) {
  return to_utf8(String(JSValueToStringCopy(context, value, nullptr)));
}

JSValueRef make_error(JSContextRef context, const std::string& cause) {
  JSValueRef message =
      JSValueMakeString(context, to_js(boost::locale::conv::utf_to_utf<char>(cause)).get());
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
