#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "kernel/runtime/worker.hpp"

namespace segue::io {

/// Does what may block on a thread of its own, in order, and tells the worker afterwards.
class Sideline {
 public:
  explicit Sideline(Worker& worker);
  Sideline(const Sideline&) = delete;
  Sideline& operator=(const Sideline&) = delete;

  /// Does not wait for the jobs, which may hang, as on a share whose server has gone. So a job must
  /// own all that it uses.
  ~Sideline();

  /// Any `then` runs on the worker, with what the job threw or else an empty text.
  void run(std::function<void()> job, std::function<void(const std::string& failure)> then);

  /// No `then` is called for the jobs given so far.
  void disown() { interest_ = std::make_shared<bool>(); }

 private:
  struct Shared;

  Worker& worker_;
  std::shared_ptr<Shared> shared_;
  std::future<void> end_;  // Of the thread, once there is one.
  std::shared_ptr<bool> interest_ = std::make_shared<bool>();
};

}  // namespace segue::io
