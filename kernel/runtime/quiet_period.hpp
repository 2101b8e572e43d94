#pragma once

#include <chrono>

#include "kernel/runtime/clock.hpp"

namespace segue {

/// Lets one kind of warning be given at most once in a period, however often it is provoked.
class QuietPeriod {
 public:
  explicit QuietPeriod(std::chrono::nanoseconds length) noexcept : length_(length) {}

  /// Whether the last period is over. If so, the next begins.
  bool try_begin(const Clock& clock) noexcept {
    if (clock.last() < end_) return false;
    end_ = clock.last() + clock.ticks(length_);
    return true;
  }

  [[nodiscard]] bool has_ever_begun() const noexcept { return end_ != 0; }

 private:
  std::chrono::nanoseconds length_;
  Ticks end_ = 0;
};

}  // namespace segue
