#include "kernel/engine/crew.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <future>
#include <latch>

#include <segue/text.hpp>

#include "kernel/runtime/cpus.hpp"

namespace segue {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

void work(Worker& worker, int cpu, std::promise<std::unique_ptr<perf::CpuCounters>> counters) {
  pthread_setname_np(pthread_self(), text::join("segue-w", worker.index()).c_str());
  prctl(PR_SET_TIMERSLACK, 1);  // The default lets every sleep run 50 us over.
  if (!run_on({&cpu, 1})) {
    worker.report({.severity = Severity::warning,
                   .text = text::join("cannot pin worker ", worker.index(), " to CPU ", cpu)});
  }
  counters.set_value(worker.commons().options.cpu_counters ? std::make_unique<perf::CpuCounters>()
                                                           : nullptr);
  const Worker::Presence presence(worker);
  worker.run();
}

}  // namespace

Crew::Crew(Commons& commons, std::size_t workers) : commons_(commons) {
  while (workers_.size() < workers) {
    workers_.push_back(std::make_unique<Worker>(workers_.size(), commons));
  }
  for (const auto& sender : workers_) {
    for (const auto& receiver : workers_) {
      if (sender != receiver) sender->connect(*receiver);
    }
  }
}

void Crew::launch(const std::vector<int>& cpus) {
  if (commons_.options.threads == Threads::none) return;
  cpus_ = cpus;
  for (const auto& worker : workers_) {
    std::promise<std::unique_ptr<perf::CpuCounters>> counters;
    cpu_counters_.emplace_back(counters.get_future());
    threads_.emplace_back(work, std::ref(*worker), cpus[worker->index()], std::move(counters));
  }
}

std::vector<WorkerStatus> Crew::status(const Clock& clock) const {
  std::vector<WorkerStatus> all;
  for (const auto& worker : workers_) {
    all.push_back(worker->gauges().snapshot(clock));
    if (!cpus_.empty()) all.back().cpu = cpus_[worker->index()];
  }
  return all;
}

std::vector<perf::CpuCounts> Crew::cpu_counts() const {
  std::vector<perf::CpuCounts> all(
      workers_.size(), perf::unavailable_cpu_counts(commons_.options.cpu_counters
                                                        ? "the engine has no threads of its own"
                                                        : "cpu_counters is off"));
  for (std::size_t index = 0; index < cpu_counters_.size(); ++index) {
    if (const auto& counters = cpu_counters_[index].get()) all[index] = counters->read();
  }
  return all;
}

void Crew::dismiss() noexcept {
  for (std::size_t index = 0; index < threads_.size(); ++index) {
    workers_[index]->mailbox()->post([&worker = *workers_[index]] { worker.quit(); });
  }
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

std::size_t Crew::poll(std::chrono::nanoseconds wait) {
  std::size_t work = 0;
  for (const auto& worker : workers_) {
    const Worker::Presence presence(*worker);
    work += worker->poll();
  }
  if (commons_.store) {
    work += commons_.store->poll();
    wait = std::min<decltype(wait)>(wait, Store::poll_interval);
  }
  if (work == 0 && wait.count() > 0 && commons_.options.clock == nullptr) {
    // One thread can block on one worker only, so with several it must come back soon.
    Worker& first = *workers_.front();
    const Worker::Presence presence(first);
    work = first.poll_or_sleep(workers_.size() == 1 ? wait : std::min<decltype(wait)>(wait, 1ms));
    if (work == 0) work = first.poll();
  }
  return work;
}

bool Crew::ask_all(const Job& job, Deadline deadline) {
  std::vector<std::future<bool>> answers;
  for (const auto& owned : workers_) {
    Worker& worker = *owned;
    auto task =
        std::make_shared<std::packaged_task<bool()>>([job, &worker] { return job(worker); });
    answers.push_back(task->get_future());
    if (worker.index() >= threads_.size()) {
      const Worker::Presence presence(worker);
      worker.mailbox()->run_all();  // What was posted earlier goes first, as on a thread.
      worker.clock().now();
      (*task)();
    } else {
      worker.mailbox()->post([task] { (*task)(); });
    }
  }
  const auto said_yes = [deadline](std::future<bool>& answer) {
    return answer.wait_until(deadline) == std::future_status::ready && answer.get();
  };
  return std::ranges::count_if(answers, said_yes) == std::ssize(answers);
}

void Crew::hold_still(const std::function<void()>& action) {
  struct Meeting {
    explicit Meeting(std::ptrdiff_t workers) : arrived(workers) {}
    std::latch arrived;
    std::promise<void> end;
    std::shared_future<void> ended = end.get_future();
  };
  const auto meeting = std::make_shared<Meeting>(std::ssize(threads_));
  const auto release = [](Meeting* over) { over->end.set_value(); };
  const std::unique_ptr<Meeting, decltype(release)> release_at_last(meeting.get());
  for (std::size_t index = 0; index < workers_.size(); ++index) {
    Worker& worker = *workers_[index];
    if (index >= threads_.size()) {
      const Worker::Presence presence(worker);
      worker.mailbox()->run_all();
      continue;
    }
    worker.mailbox()->post([meeting, ended = meeting->ended] {
      meeting->arrived.count_down();
      ended.wait();
    });
  }
  // ThreadSanitizer cannot see the load that ends a wait, which is within the library.
  while (!meeting->arrived.try_wait()) meeting->arrived.wait();
  settle_crossings();
  action();
}

void Crew::settle_crossings() {
  for (std::size_t moved = 1; moved > 0;) {
    moved = 0;
    for (const auto& worker : workers_) {
      const Worker::Presence presence(*worker);
      worker->clock().now();
      moved += worker->flush_crossings();
    }
  }
}

bool Crew::work_until(Deadline deadline, const std::function<bool()>& condition) {
  std::chrono::nanoseconds pause = 20us;
  while (!condition()) {
    const std::chrono::nanoseconds left = deadline - steady_clock::now();
    if (left.count() <= 0) return false;
    if (commons_.options.threads == Threads::pinned) {
      std::this_thread::sleep_for(std::min(pause, left));
    } else if (poll(std::min(pause, left)) == 0 && commons_.options.clock != nullptr) {
      return condition();  // Only the host can make more time pass.
    }
    pause = std::min<std::chrono::nanoseconds>(2 * pause, 2ms);
  }
  return true;
}

}  // namespace segue
