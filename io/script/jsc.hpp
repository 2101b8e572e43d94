#pragma once

#include <JavaScriptCore/JavaScript.h>

#include <csignal>
#include <memory>
#include <string>
#include <string_view>

// Exported by every build of the library, but declared only in headers that are not installed.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void JSContextGroupSetExecutionTimeLimit(JSContextGroupRef group, double seconds,
                                         bool (*should_end)(JSContextRef, void*), void* argument);
JSStringRef JSContextCreateBacktrace(JSContextRef context, unsigned most_frames);
}
// NOLINTEND(readability-identifier-naming)

/// Owning and converting what JavaScriptCore's C API hands out.
namespace segue::javascript {

struct Release {
  void operator()(JSStringRef string) const noexcept { JSStringRelease(string); }
  void operator()(JSGlobalContextRef context) const noexcept { JSGlobalContextRelease(context); }
};
using String = std::unique_ptr<OpaqueJSString, Release>;
using Context = std::unique_ptr<OpaqueJSContext, Release>;

/// With a heap of its own. Only the thread that made it may use it, or the collector would have to
/// stop others.
Context make_context();

/// Throws `std::runtime_error` unless the text is UTF-8.
String to_js(std::string_view text);
std::string to_utf8(const String& string);
std::string to_utf8(JSContextRef context, JSValueRef value);

/// Bytes that are not UTF-8 are left out.
JSValueRef make_error(JSContextRef context, const std::string& cause);

JSValueRef property_of(JSContextRef context, JSValueRef object, std::string_view name);

/// While it lasts, the threads that the library starts are made deaf to the host's signals.
class HeldSignals {
 public:
  HeldSignals() noexcept;
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

 private:
  sigset_t before_{};
};

}  // namespace segue::javascript
