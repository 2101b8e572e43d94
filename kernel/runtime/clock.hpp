#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

#include <segue/manual_clock.hpp>

namespace segue {

/// A reading of, or a distance on, one `Clock`. Ticks mean nothing outside the process.
using Ticks = std::int64_t;
inline constexpr Ticks never = std::numeric_limits<Ticks>::max();

/// The TSC where the kernel trusts it, else the monotonic clock. Each thread has its own copy.
class Clock {
 public:
  /// The first real clock of a process takes a few milliseconds to calibrate.
  explicit Clock(const ManualClock* manual = nullptr);

  /// Never less than the last reading, even if the thread has moved between cores that disagree.
  Ticks now() noexcept { return last_ = std::max(last_, read()); }
  [[nodiscard]] Ticks last() const noexcept { return last_; }

  /// Errs on the long side, so that a deadline is never early.
  [[nodiscard]] Ticks ticks(std::chrono::nanoseconds length) const noexcept;
  [[nodiscard]] std::chrono::nanoseconds duration(Ticks ticks) const noexcept {
    return std::chrono::nanoseconds(
        static_cast<std::int64_t>(static_cast<double>(ticks) * ns_per_tick_));
  }

  /// A distance that is not negative, for a counter.
  [[nodiscard]] std::uint64_t ns(Ticks ticks) const noexcept {
    return static_cast<std::uint64_t>(duration(ticks).count());
  }

  /// The last reading, as nanoseconds since the Unix epoch.
  std::int64_t wall_ns() noexcept {
    if (last_ >= anchor_expiry_) [[unlikely]] {
      anchor();
    }
    return anchor_wall_ns_ + duration(last_ - anchor_).count();
  }

  [[nodiscard]] bool is_tsc() const noexcept { return tsc_; }
  [[nodiscard]] bool is_manual() const noexcept { return manual_ != nullptr; }

 private:
  [[nodiscard]] Ticks read() const noexcept {
#if defined(__x86_64__)
    if (tsc_) [[likely]] {
      return static_cast<Ticks>(__builtin_ia32_rdtsc());
    }
#endif
    if (manual_ != nullptr) return manual_->elapsed().count();
    return std::chrono::steady_clock::now().time_since_epoch().count();
  }
  void anchor() noexcept;

  const ManualClock* manual_;
  bool tsc_ = false;
  double ns_per_tick_ = 1;
  Ticks last_ = 0;
  Ticks anchor_ = 0;
  Ticks anchor_expiry_ = 0;
  std::int64_t anchor_wall_ns_ = 0;
};

/// `timeout` from now on the steady clock, where even the longest timeout cannot overflow.
inline std::chrono::steady_clock::time_point deadline_after(std::chrono::nanoseconds timeout) {
  return std::chrono::steady_clock::now() +
         std::min<std::chrono::nanoseconds>(timeout, std::chrono::years(100));
}

}  // namespace segue
