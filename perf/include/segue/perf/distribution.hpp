#pragma once

#include <cstdint>
#include <utility>
#include <vector>

/// Plain values, which any threads may read while none changes them.
namespace segue::perf {

/// How often each value was seen: a snapshot of a `Histogram`.
struct Distribution {
  /// Each value with its count, in ascending order.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> buckets{};

  [[nodiscard]] bool empty() const noexcept { return buckets.empty(); }
  [[nodiscard]] std::uint64_t count() const noexcept;

  // These are zero if it is empty.

  [[nodiscard]] double mean() const noexcept;

  /// The least value that so many percent do not exceed.
  [[nodiscard]] std::uint64_t percentile(double percent) const noexcept;

  Distribution& operator+=(const Distribution& more);

  /// What has been added since an earlier snapshot of the same histogram.
  [[nodiscard]] Distribution since(const Distribution& earlier) const;

  bool operator==(const Distribution&) const = default;
};

}  // namespace segue::perf
