#pragma once

#include <cstdint>
#include <map>
#include <utility>

namespace segue::load {

/// Which of the numbers from zero up have been seen. It takes memory only for the gaps.
class Roll {
 public:
  enum class Mark : std::uint8_t { fresh, late, repeated };

  Mark mark(std::uint64_t number) {
    if (number < next_) [[unlikely]] {
      return fill_gap(number);
    }
    if (number > next_) gaps_.emplace(number, next_);
    next_ = number + 1;
    return Mark::fresh;
  }

  /// One past the highest so far.
  [[nodiscard]] std::uint64_t next() const noexcept { return next_; }

 private:
  Mark fill_gap(std::uint64_t number) {
    const auto gap = gaps_.upper_bound(number);
    if (gap == gaps_.end() || number < gap->second) return Mark::repeated;
    const std::uint64_t first = std::exchange(gap->second, number + 1);
    if (gap->second == gap->first) gaps_.erase(gap);
    if (first < number) gaps_.emplace(number, first);
    return Mark::late;
  }

  std::uint64_t next_ = 0;
  std::map<std::uint64_t, std::uint64_t> gaps_;  // From each one's end to its first number.
};

}  // namespace segue::load
