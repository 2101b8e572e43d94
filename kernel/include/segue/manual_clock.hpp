#pragma once

#include <chrono>

/// It is not synchronised: advance it on the thread that polls.
namespace segue {

/// Time that passes only when told to, for testing throttles and timeouts without waiting. It
/// serves an engine with no threads of its own, and starts at the Unix epoch.
class ManualClock {
 public:
  void advance(std::chrono::nanoseconds by) noexcept { elapsed_ += by; }
  [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept { return elapsed_; }

 private:
  std::chrono::nanoseconds elapsed_{0};
};

}  // namespace segue
