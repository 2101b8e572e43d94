#pragma once

#include <algorithm>
#include <chrono>

namespace segue {

/// For `timespec` and its twin in io_uring. A negative length becomes zero.
template <class Timespec>
Timespec to_timespec(std::chrono::nanoseconds length) noexcept {
  const auto count = std::max<std::chrono::nanoseconds::rep>(length.count(), 0);
  return {.tv_sec = count / std::nano::den, .tv_nsec = count % std::nano::den};
}

}  // namespace segue
