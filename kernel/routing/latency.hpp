#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <segue/perf/histogram.hpp>

#include "kernel/runtime/tuning.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

/// Samples how long an output's messages have been in the engine. A sample counts for all that were
/// delivered since the last, so a quiet output has every message measured and a busy one few.
class Latency {
 public:
  /// Counts deliveries, and returns whether to take a sample.
  [[nodiscard]] bool is_due(std::size_t delivered, const Clock& clock) noexcept {
    unsampled_ += delivered;
    return unsampled_ >= tuning::latency_stride || clock.last() >= next_sample_;
  }

  [[gnu::noinline]] void sample(std::int64_t arrival_ns, Worker& worker) {
    if (!histogram_) {  // Of ten thousand outputs, most may never deliver.
      histogram_ = std::make_unique<perf::Histogram<>>();
      shown_.store(histogram_.get(), std::memory_order_release);  // Pairs with snapshot().
    }
    worker.clock().now();
    const std::int64_t age_ns = std::max<std::int64_t>(worker.arrival_ns() - arrival_ns, 0);
    histogram_->record(static_cast<std::uint64_t>(age_ns), std::exchange(unsampled_, 0));
    next_sample_ = worker.gauges().next_timing(1);
  }

  /// For any thread.
  [[nodiscard]] perf::Distribution snapshot() const {
    const perf::Histogram<>* histogram = shown_.load(std::memory_order_acquire);
    return histogram != nullptr ? histogram->snapshot() : perf::Distribution();
  }

 private:
  std::size_t unsampled_ = 0;
  Ticks next_sample_ = 0;
  std::unique_ptr<perf::Histogram<>> histogram_;
  std::atomic<const perf::Histogram<>*> shown_ = nullptr;
};

}  // namespace segue
