#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include <segue/perf/histogram.hpp>

#include "kernel/runtime/tuning.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

/// Samples how long an output's messages have been in the engine. A sample counts for all that were
/// delivered since the last, so a quiet output has every message measured and a busy one few.
class Latency {
 public:
  /// Until then it keeps nothing, as for a router.
  void enable() { histogram_ = std::make_unique<perf::Histogram<>>(); }

  /// `delivered` is how many there have been in all.
  [[nodiscard]] bool is_due(std::uint64_t delivered, const Clock& clock) const noexcept {
    return delivered - sampled_.value() >= tuning::latency_stride || clock.last() >= next_sample_;
  }

  [[gnu::noinline]] void sample(std::uint64_t delivered, std::int64_t arrival_ns, Worker& worker) {
    worker.clock().now();
    const std::int64_t age_ns = std::max<std::int64_t>(worker.arrival_ns() - arrival_ns, 0);
    if (histogram_) {
      histogram_->record(static_cast<std::uint64_t>(age_ns), delivered - sampled_.value());
    }
    sampled_.set(delivered);
    next_sample_ = worker.gauges().next_timing(1);
  }

  /// For any thread.
  [[nodiscard]] perf::Distribution snapshot() const {
    return histogram_ && sampled_.value() > 0 ? histogram_->snapshot() : perf::Distribution();
  }

 private:
  perf::Counter sampled_;
  Ticks next_sample_ = 0;
  std::unique_ptr<perf::Histogram<>> histogram_;
};

}  // namespace segue
