#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include <segue/perf/counters.hpp>
#include <segue/perf/histogram.hpp>
#include <segue/status.hpp>

#include "kernel/runtime/clock.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue {

/// What one worker counts of itself, and how often its stages may time their work.
class Gauges {
 public:
  /// Those of the worker that the calling thread is inside, if any.
  static inline thread_local Gauges* current = nullptr;

  explicit Gauges(Clock& clock) noexcept
      : clock_(clock), rest_(clock.ticks(tuning::rest_after_timing)) {}

  void begin_poll() noexcept { polling_since_.store(clock_.last(), std::memory_order_relaxed); }

  void end_poll(bool was_busy) noexcept {
    const Ticks began = polling_since_.load(std::memory_order_relaxed);
    polling_since_.store(never, std::memory_order_relaxed);
    if (!was_busy) return;
    work.busy_polls.add();
    work.busy_ns.add(clock_.ns(clock_.now() - began));
    const std::uint64_t batch = work.messages.value() - messages_before_;
    messages_before_ += batch;
    if (batch > 0) batch_sizes_.record(batch);
  }

  void add_stages(std::ptrdiff_t count) noexcept { stages_ += count; }

  /// When a stage that has just timed so many messages may time more.
  [[nodiscard]] Ticks next_timing(std::size_t messages) const noexcept {
    const auto charged = static_cast<Ticks>(std::max(messages, tuning::least_timed_messages));
    return clock_.last() + (charged * stages_ * rest_);
  }

  /// For any thread, with a clock of its own that it has just read.
  [[nodiscard]] WorkerStatus snapshot(const Clock& clock) const {
    WorkerStatus status{.batch_sizes = batch_sizes_.snapshot()};
    status.work += work;
    // Or a worker that is stuck in a filter would seem idle.
    const Ticks since = polling_since_.load(std::memory_order_relaxed);
    if (since < clock.last() - clock.ticks(tuning::poll_slice)) {
      status.work.busy_ns += clock.ns(clock.last() - since);
    }
    return status;
  }

  perf::Work<perf::Counter> work;

 private:
  Clock& clock_;
  std::atomic<Ticks> polling_since_ = never;
  std::uint64_t messages_before_ = 0;
  const Ticks rest_;
  std::ptrdiff_t stages_ = 0;
  perf::Histogram<> batch_sizes_;
};

inline void count_system_call() noexcept {
  if (Gauges::current != nullptr) Gauges::current->work.system_calls.add();
}

}  // namespace segue
