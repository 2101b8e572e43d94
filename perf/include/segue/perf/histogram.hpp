#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <segue/perf/counter.hpp>
#include <segue/perf/distribution.hpp>

namespace segue::perf {

/// Counts values in 2^Precision buckets for each doubling, so a value comes back to within one
/// part in 2^(Precision + 1). One thread records, and any may take a snapshot.
template <std::size_t Precision = 3>
class Histogram {
 public:
  /// In nanoseconds, over three days. Anything more counts as this.
  static constexpr std::uint64_t greatest = (std::uint64_t{1} << 48U) - 1;

  void record(std::uint64_t value, std::uint64_t times = 1) noexcept {
    buckets_[index_of(std::min(value, greatest))].add(times);
  }

  [[nodiscard]] Distribution snapshot() const {
    Distribution seen;
    for (std::size_t index = 0; index < buckets_.size(); ++index) {
      const std::uint64_t times = buckets_[index].value();
      if (times > 0) seen.buckets.emplace_back(middle_of(index), times);
    }
    return seen;
  }

 private:
  static constexpr std::size_t index_of(std::uint64_t value) noexcept {
    const auto shift = static_cast<std::size_t>(std::bit_width((value >> Precision) | 1U) - 1);
    return (shift << Precision) + (value >> shift);
  }

  static constexpr std::uint64_t middle_of(std::size_t index) noexcept {
    const std::size_t shift = std::max<std::size_t>(index >> Precision, 1) - 1;
    return ((index - (shift << Precision)) << shift) + ((std::uint64_t{1} << shift) / 2);
  }

  std::array<Counter, index_of(greatest) + 1> buckets_;
};

}  // namespace segue::perf
