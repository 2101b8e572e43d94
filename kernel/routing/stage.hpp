#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "kernel/message/batch.hpp"
#include "kernel/routing/component.hpp"

namespace segue {

class Backlog;

/// A component that messages queue for: a route or an output.
class Stage : public Component {
 public:
  Stage(Worker& worker, std::string name, State state);
  ~Stage() override;

  /// Takes messages, on this stage's worker. With a store they may be parked.
  void receive(Batch&& messages) {
    has_backlog_ ? receive_in_backlog(std::move(messages)) : accept(std::move(messages));
  }

  /// The same for messages that stay in memory.
  virtual void accept(Batch&& messages) = 0;

  /// The same, but they wait for a turn whatever happens.
  virtual void line_up(Batch&& messages) = 0;

  /// Handles up to `limit` queued messages, and returns how many. Schedules itself for the rest.
  virtual std::size_t take_turn(std::size_t limit) = 0;

  /// Whether it has begun on messages and does not yet know what became of them.
  [[nodiscard]] virtual bool is_busy() const { return false; }

  [[nodiscard]] const Batch& queued() const noexcept { return queue_; }
  [[nodiscard]] bool has_queued() const noexcept { return !queue_.empty(); }

  /// Empties the queue.
  [[nodiscard]] Batch abandon() noexcept { return dequeue(queue_.size()); }

  /// With a store, the rest of its queue.
  [[nodiscard]] Backlog* backlog() const noexcept {
    return has_backlog_ ? backlog_.get() : nullptr;
  }

  [[nodiscard]] Priority priority() const noexcept { return priority_; }
  void set_priority(Priority priority);

  /// Whether it is stopped, and with a store has parked all its messages.
  [[nodiscard]] bool is_at_rest() const;

  /// These are now at the front of its queue, in memory or in the store.
  void note_oldest(const Batch& first) noexcept {
    if (!first.empty()) {
      oldest_arrival_ns_.set(static_cast<std::uint64_t>(first.front().arrival_ns));
    }
  }
  void forget_oldest() noexcept { oldest_arrival_ns_.set(0); }

  void add_to(ComponentStatus& status) const override;

 protected:
  [[nodiscard]] perf::Traffic<perf::Counter>& traffic() noexcept { return traffic_; }

  [[nodiscard]] Track track() const noexcept override;

  void enqueue(Batch&& messages) noexcept {
    watch(messages, 1);
    if (queue_.empty()) note_oldest(messages);
    queue_.append(std::move(messages));
    queued_.set(queue_.size());
  }
  void enqueue_first(Batch&& messages) noexcept {
    watch(messages, 1);
    note_oldest(messages);
    queue_.prepend(std::move(messages));
    queued_.set(queue_.size());
  }
  Batch dequeue(std::size_t limit) noexcept {
    Batch messages = queue_.take(limit);
    queued_.set(queue_.size());
    note_oldest(queue_);
    watch(messages, -1);
    return messages;
  }

  /// Whether its queue counts as held up in the budgets, as it does at first.
  void set_holding_up(bool is_holding_up) noexcept;
  void touch_backlog() noexcept;

  /// Names what a turn reads first, for the scheduler to prefetch.
  void expect_to_touch(std::array<const void*, 2> memory) noexcept { first_touched_ = memory; }

 private:
  friend class Output;  // It serves the queues of its tiers.
  friend class Scheduler;

  void receive_in_backlog(Batch&& messages);
  void watch(const Batch& messages, std::int64_t sign) noexcept {
    if (is_holding_up_ || has_backlog_) [[unlikely]] {
      tell_watchers(messages, sign);
    }
  }
  void tell_watchers(const Batch& messages, std::int64_t sign) noexcept;

  Priority priority_ = Priority::normal;
  bool scheduled_ = false;
  bool is_holding_up_ = true;
  const bool has_backlog_;
  std::uint16_t turn_messages_ = 1;  // Learnt from how long its turns take.
  Batch queue_;
  perf::Counter queued_;
  perf::Counter oldest_arrival_ns_;
  std::array<const void*, 2> first_touched_{this, this};  // Prefetching null is slow.
  perf::Traffic<perf::Counter> traffic_;
  std::unique_ptr<Backlog> backlog_;
};

}  // namespace segue
