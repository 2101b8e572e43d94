#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "io/script/jsc.hpp"
#include "io/script/run.hpp"

namespace segue::javascript {

/// Where one thread runs all its scripts. Everything that they could share is frozen.
class Realm {
 public:
  /// It is made on first use. The library's own threads then begin on `helper_cpus`.
  static Realm& of_this_thread(std::span<const int> helper_cpus);

  /// Whatever goes wrong is told to `run`.
  void execute(const std::shared_ptr<const Program>& program, Run& run);

 private:
  /// Shared with `api.js`. Making or reading a string through the API costs several times what the
  /// call does, so short ASCII goes through here.
  struct Wire {
    std::uint32_t number;
    std::array<std::uint32_t, 2> sizes;
    std::uint32_t outputs;
    std::array<char, 128> bytes;
  };

  struct Compiled {
    std::weak_ptr<const Program> program;
    JSValueRef function = nullptr;
  };

  Realm();
  JSValueRef evaluate(std::string_view text, std::string_view url);
  JSObjectRef make_natives();
  void purge();
  JSValueRef function_of(const std::shared_ptr<const Program>& program);
  JSValueRef to_value(const Reply& reply);

  template <Reply (Run::*answer)(const Request&)>
  static JSValueRef serve(JSContextRef context, JSObjectRef function, JSObjectRef self,
                          std::size_t count, const JSValueRef* arguments,
                          JSValueRef* exception) noexcept;
  void begin_slice() noexcept;
  static bool on_slice_end(JSContextRef context, void* self) noexcept;

  static constinit inline thread_local Realm* running = nullptr;

  Context context_ = make_context();
  JSObjectRef entry_ = nullptr;
  Wire* wire_ = nullptr;
  std::unordered_map<const Program*, Compiled> compiled_;
  std::size_t next_purge_ = 0;
  std::chrono::nanoseconds slice_{};
  std::chrono::nanoseconds time_left_{};
  std::optional<std::chrono::nanoseconds> last_slice_end_;  // In the thread's CPU time.
  Run* run_ = nullptr;
  String stack_at_limit_;
};

}  // namespace segue::javascript
