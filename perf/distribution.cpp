#include <segue/perf/distribution.hpp>

#include <algorithm>
#include <map>

namespace segue::perf {

std::uint64_t Distribution::count() const noexcept {
  std::uint64_t total = 0;
  for (const auto& [value, times] : buckets) total += times;
  return total;
}

double Distribution::mean() const noexcept {
  double sum = 0;
  for (const auto& [value, times] : buckets) {
    sum += static_cast<double>(value) * static_cast<double>(times);
  }
  return empty() ? 0 : sum / static_cast<double>(count());
}

std::uint64_t Distribution::percentile(double percent) const noexcept {
  // Without the allowance, 99.9% of 1,000 would come to a little over 999.
  const double rank = (percent / 100 * static_cast<double>(count())) - 1e-6;
  std::uint64_t seen = 0;
  for (const auto& [value, times] : buckets) {
    seen += times;
    if (static_cast<double>(seen) >= rank) return value;
  }
  return empty() ? 0 : buckets.back().first;
}

Distribution& Distribution::operator+=(const Distribution& more) {
  std::map<std::uint64_t, std::uint64_t> sums(buckets.begin(), buckets.end());
  for (const auto& [value, times] : more.buckets) sums[value] += times;
  buckets.assign(sums.begin(), sums.end());
  return *this;
}

Distribution Distribution::since(const Distribution& earlier) const {
  Distribution added;
  auto old = earlier.buckets.begin();
  for (auto [value, times] : buckets) {
    while (old != earlier.buckets.end() && old->first < value) ++old;
    if (old != earlier.buckets.end() && old->first == value) times -= std::min(times, old->second);
    if (times > 0) added.buckets.emplace_back(value, times);
  }
  return added;
}

}  // namespace segue::perf
