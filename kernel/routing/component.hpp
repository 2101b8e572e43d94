#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <segue/declarations.hpp>
#include <segue/perf/counters.hpp>
#include <segue/status.hpp>

#include "kernel/message/batch.hpp"

namespace segue {

class Worker;

/// A route or a point. One worker owns it, and other threads may only read its status.
class Component {
 public:
  Component(Worker& worker, std::string name, State state);
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component();

  [[nodiscard]] Worker& worker() const noexcept { return worker_; }
  [[nodiscard]] const std::string& name() const noexcept { return details_->name; }
  [[nodiscard]] State state() const noexcept { return state_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_running() const noexcept { return state() == State::running; }

  void start();
  void stop();

  /// Stops in error. Messages cease at once, but the driver is told only in the next poll, so it
  /// can call this from any depth.
  void halt(const std::string& cause);

  void report(Severity severity, std::string text) const;

  /// Puts a message in the error queue, and halts if that fills it.
  void reject(FailedMessage failed);

  [[nodiscard]] perf::Incidents<perf::Counter>& incidents() const noexcept {
    return details_->incidents;
  }
  [[nodiscard]] perf::Wire<perf::Counter>& wire() const noexcept { return details_->wire; }
  [[nodiscard]] perf::Counter& port() const noexcept { return details_->port; }

  virtual void add_to(ComponentStatus& status) const;

 protected:
  /// Called after every change of state.
  virtual void on_state() {}

  /// Called when it is safe for a driver to follow the state.
  virtual void steer_driver() {}

 private:
  /// Kept aside, so that what every message touches lies in few cache lines.
  struct Details {
    std::string name;
    perf::Incidents<perf::Counter> incidents{};
    perf::Wire<perf::Counter> wire{};
    perf::Counter port{};
  };

  void enter(State state);

  Worker& worker_;
  std::unique_ptr<Details> details_;
  std::atomic<State> state_;
};

/// A component that messages queue for: a route or an output.
class Stage : public Component {
 public:
  Stage(Worker& worker, std::string name, State state, Priority priority)
      : Component(worker, std::move(name), state), priority_(priority) {}

  /// Takes messages, on this stage's worker.
  virtual void accept(Batch&& messages) = 0;

  /// Handles up to `limit` queued messages, and returns how many. Schedules itself for the rest.
  virtual std::size_t take_turn(std::size_t limit) = 0;

  /// Empties the queue.
  [[nodiscard]] Batch abandon() noexcept { return dequeue(queue_.size()); }

  void add_to(ComponentStatus& status) const override;

 protected:
  [[nodiscard]] perf::Traffic<perf::Counter>& traffic() noexcept { return traffic_; }
  [[nodiscard]] const Batch& queued() const noexcept { return queue_; }
  [[nodiscard]] bool has_queued() const noexcept { return !queue_.empty(); }

  void enqueue(Batch&& messages) noexcept {
    queue_.append(std::move(messages));
    queued_.set(queue_.size());
  }
  void enqueue_first(Batch&& messages) noexcept {
    queue_.prepend(std::move(messages));
    queued_.set(queue_.size());
  }
  Batch dequeue(std::size_t limit) noexcept {
    Batch messages = queue_.take(limit);
    queued_.set(queue_.size());
    return messages;
  }

  /// Names what a turn reads first, for the scheduler to prefetch.
  void expect_to_touch(std::array<const void*, 2> memory) noexcept { first_touched_ = memory; }

 private:
  friend class Scheduler;
  Priority priority_;
  bool scheduled_ = false;
  std::uint16_t turn_messages_ = 1;  // Learnt from how long its turns take.
  Batch queue_;
  perf::Counter queued_;
  std::array<const void*, 2> first_touched_{this, this};  // Prefetching null is slow.
  perf::Traffic<perf::Counter> traffic_;
};

/// The cause to record for the exception being handled.
std::string current_exception_text();

}  // namespace segue
