#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include <segue/perf/cpu_counters.hpp>

#include "kernel/runtime/commons.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

/// An engine's workers, and whoever drives them: a pinned thread each, or the host.
class Crew {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// A question or an order for a worker. It is copied, as it may outlast a deadline.
  using Job = std::function<bool(Worker&)>;

  Crew(Commons& commons, std::size_t workers);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { dismiss(); }

  [[nodiscard]] const std::vector<std::unique_ptr<Worker>>& workers() const noexcept {
    return workers_;
  }

  void launch(const std::vector<int>& cpus);

  /// Ends the threads. The workers stay, and later jobs run on the caller.
  void dismiss() noexcept;

  // For any thread.
  [[nodiscard]] std::vector<WorkerStatus> status(const Clock& clock) const;
  [[nodiscard]] std::vector<perf::CpuCounts> cpu_counts() const;

  /// For an engine without threads.
  std::size_t poll(std::chrono::nanoseconds wait);

  /// Runs a job on every worker, between two of its polls. True if all said so in time.
  bool ask_all(const Job& job, Deadline deadline = Deadline::max());

  /// Runs `action` on this thread while every worker waits between two polls, with nothing on its
  /// way from one to another. It may touch whatever they own, except to do I/O.
  void hold_still(const std::function<void()>& action);

  /// For when no worker runs: brings each message to the queue that it is bound for.
  void settle_crossings();

  /// Lets the workers work until `condition` holds. Returns whether it did in time.
  bool work_until(Deadline deadline, const std::function<bool()>& condition);

 private:
  Commons& commons_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<std::thread> threads_;

  // By worker, once launched.
  std::vector<int> cpus_;
  std::vector<std::shared_future<std::unique_ptr<perf::CpuCounters>>> cpu_counters_;
};

}  // namespace segue
