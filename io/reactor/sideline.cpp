#include "io/reactor/sideline.hpp"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "kernel/routing/component.hpp"
#include "kernel/runtime/cpus.hpp"

namespace segue::io {

struct Sideline::Shared {
  static constexpr std::chrono::seconds patience{1};

  void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return is_over || !jobs.empty(); });
      if (is_over) break;
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      std::exchange(job, nullptr)();
      lock.lock();
    }
    has_ended = true;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  bool is_over = false;
  bool has_ended = false;
  std::thread thread;
};

Sideline::Sideline(Worker& worker) : worker_(worker), shared_(std::make_shared<Shared>()) {}

Sideline::~Sideline() {
  if (!shared_->thread.joinable()) return;
  std::unique_lock lock(shared_->mutex);
  shared_->is_over = true;
  shared_->changed.notify_all();
  const bool has_ended =
      shared_->changed.wait_for(lock, Shared::patience, [this] { return shared_->has_ended; });
  lock.unlock();
  has_ended ? shared_->thread.join() : shared_->thread.detach();
}

void Sideline::run(std::function<void()> job, std::function<void(const std::string&)> then) {
  if (!shared_->thread.joinable()) {
    shared_->thread = std::thread([shared = shared_, cpus = worker_.commons().unpinned_cpus] {
      pthread_setname_np(pthread_self(), "segue-sideline");
      run_on(cpus);
      shared->serve();
    });
  }
  const std::scoped_lock lock(shared_->mutex);
  shared_->jobs.emplace_back([job = std::move(job), then = std::move(then),
                              mailbox = worker_.mailbox(), interest = std::weak_ptr(interest_)] {
    std::string failure;
    try {
      job();
    } catch (...) {
      failure = current_exception_text();
    }
    mailbox->post([then, interest, failure] {
      if (then && !interest.expired()) then(failure);
    });
  });
  shared_->changed.notify_all();
}

}  // namespace segue::io
