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
  void serve() {
    for (;;) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return is_over || !jobs.empty(); });
      if (jobs.empty()) return;
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;
  bool is_over = false;
};

Sideline::Sideline(Worker& worker) : worker_(worker), shared_(std::make_shared<Shared>()) {}

Sideline::~Sideline() {
  if (!end_.valid()) return;
  worker_.commons().stragglers.add(std::move(end_));
  const std::scoped_lock lock(shared_->mutex);
  shared_->is_over = true;
  shared_->changed.notify_all();
}

void Sideline::run(std::function<void()> job, std::function<void(const std::string&)> then) {
  if (!end_.valid()) {
    std::promise<void> end;
    std::future<void> ended = end.get_future();
    std::thread([shared = shared_, end = std::move(end),
                 cpus = worker_.commons().unpinned_cpus]() mutable {
      end.set_value_at_thread_exit();
      pthread_setname_np(pthread_self(), "segue-sideline");
      run_on(cpus);
      shared->serve();
    }).detach();
    end_ = std::move(ended);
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
