#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernel/message/ids.hpp"
#include "kernel/message/pool.hpp"
#include "kernel/routing/budget.hpp"
#include "kernel/routing/scheduler.hpp"
#include "kernel/runtime/clock.hpp"
#include "kernel/runtime/commons.hpp"
#include "kernel/runtime/crossings.hpp"
#include "kernel/runtime/gauges.hpp"
#include "kernel/runtime/io_loop.hpp"
#include "kernel/runtime/mailbox.hpp"
#include "kernel/runtime/timers.hpp"
#include "kernel/store/recorder.hpp"

namespace segue {

/// Something that a worker looks at in every poll, for as long as it is watched.
class Poller {
 public:
  /// Returns how much work it did.
  virtual std::size_t poll() = 0;

 protected:
  ~Poller() = default;

 private:
  friend class Worker;
  bool watched_ = false;
};

/// Owns some routes and points, and all the state that they need. Pinned threads, hosts without
/// threads and tests all drive the same `poll`. Only the mailbox and counters are for other
/// threads.
class Worker {
 public:
  /// Marks the calling thread as this worker's, for a poll or for a lifetime.
  class Presence {
   public:
    explicit Presence(Worker& worker) noexcept
        : outer_pool_(std::exchange(Pool::current, worker.pool())),
          outer_gauges_(std::exchange(Gauges::current, &worker.gauges_)) {}
    Presence(const Presence&) = delete;
    Presence& operator=(const Presence&) = delete;
    ~Presence() {
      Pool::current = outer_pool_;
      Gauges::current = outer_gauges_;
    }

   private:
    Pool* outer_pool_;
    Gauges* outer_gauges_;
  };

  /// Whether the calling thread is inside any worker.
  static bool is_calling() noexcept { return Pool::current != nullptr; }

  Worker(std::size_t index, Commons& commons);
  void connect(Worker& receiver);
  void record_in(Store& store) { recorder_ = std::make_unique<Recorder>(*this, store); }

  /// Whether it takes up other workers' chores when it has nothing to do.
  [[nodiscard]] bool is_helper() const noexcept { return is_helper_; }
  void set_helper(bool is_helper) noexcept { is_helper_ = is_helper; }

  // Driving, under a `Presence`.

  /// One bounded round of work. Returns how much there was.
  std::size_t poll();

  /// Polls, and if that finds nothing, blocks until there may be something or `limit` has passed.
  std::size_t poll_or_sleep(std::chrono::nanoseconds limit);

  /// Polls until `quit`, idling as the options say.
  void run();
  void quit() noexcept { quitting_ = true; }

  /// Moves messages between rings and queues, and does nothing else.
  std::size_t flush_crossings() {
    std::size_t work = commit();
    ledger_.post();
    work += crossings_.publish();
    return work + crossings_.receive();
  }
  void close_io() noexcept { io_.reset(); }

  // Moving messages.

  template <class Target>
  void hand(Target& stage, Batch&& messages) {
    if (recorder_) [[unlikely]] {
      hand_for(stage.label(), stage, std::move(messages));
    } else if (&stage.worker() == this) [[likely]] {
      stage.accept(std::move(messages));
    } else {
      crossings_.send(stage, stage.worker().index_, std::move(messages));
    }
  }

  /// The same where a store is to keep them in a certain one of the stage's queues.
  void hand_for(Label queue, Stage& stage, Batch&& messages);

  template <class Target>
  void hand_to_each(const std::vector<Target*>& stages, Batch&& messages) {
    for (Stage* stage : std::span(stages).first(stages.size() - 1)) hand_copies(*stage, messages);
    hand(*stages.back(), std::move(messages));
  }

  /// A copy for fan-out. It shares the body, the properties and the lineage.
  Message duplicate(Envelope& original);
  void hand_copies(Stage& stage, const Batch& messages);

  /// Makes a new message a descendant of `parent`, which must have a lineage record.
  void descend(Message& child, const Envelope& parent);

  MessageId next_id() noexcept { return ids_.next(); }

  /// A message for an input to admit.
  Message create(std::string_view body) {
    Message message = new_message(pool(), body);
    envelope_of(message).id = ids_.next();
    // Blocks that have waited for a flush come back cold.
    if (recorder_) pool_->prepare(envelope_of(message).size_class);
    return message;
  }

  // Services for components and their drivers.

  [[nodiscard]] std::size_t index() const noexcept { return index_; }
  [[nodiscard]] Commons& commons() const noexcept { return commons_; }
  [[nodiscard]] const std::shared_ptr<Mailbox>& mailbox() const noexcept { return mailbox_; }
  [[nodiscard]] Gauges& gauges() noexcept { return gauges_; }
  [[nodiscard]] Pool* pool() const noexcept { return pool_.get(); }
  [[nodiscard]] Clock& clock() noexcept { return clock_; }
  [[nodiscard]] Timers& timers() noexcept { return timers_; }
  [[nodiscard]] Ledger& ledger() noexcept { return ledger_; }
  [[nodiscard]] Recorder* recorder() const noexcept { return recorder_.get(); }  ///< With a store.
  [[nodiscard]] Scheduler& scheduler() noexcept { return scheduler_; }

  [[nodiscard]] Ticks after(std::chrono::nanoseconds delay) const noexcept {
    return clock_.last() + clock_.ticks(delay);
  }

  /// The last clock reading as wall time, worked out once however many messages it stamps.
  std::int64_t arrival_ns() noexcept {
    if (arrival_ticks_ != clock_.last()) {
      arrival_ns_ = clock_.wall_ns();
      arrival_ticks_ = clock_.last();
    }
    return arrival_ns_;
  }

  /// This worker's I/O, made on first use: as the options say, or else by `make_default`.
  IoLoop& io(const std::function<std::unique_ptr<IoLoop>(Worker&)>& make_default);

  /// For a poller that has not looked, and so cannot say that there is no work.
  void stay_awake() noexcept { has_unseen_work_ = true; }

  void watch(Poller& poller);
  void unwatch(Poller& poller) noexcept;

  /// Host threads ring without a fence from now on, so falling asleep must supply it.
  void expect_unfenced_rings() noexcept { ringers_ = Doorbell::Ringers::unfenced; }

  void report(Event event) { commons_.events.send(index_, std::move(event)); }

 private:
  std::size_t run_pollers();
  std::size_t commit() { return recorder_ ? recorder_->commit() : 0; }

  // What other workers read has a line to itself.
  alignas(detail::thread_gap) const std::size_t index_;
  Commons& commons_;
  const std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();

  alignas(detail::thread_gap) Pool::Owner pool_;
  std::unique_ptr<Recorder> recorder_;
  Clock clock_;
  Gauges gauges_{clock_};
  Ledger ledger_;
  Ticks arrival_ticks_ = -1;
  std::int64_t arrival_ns_ = 0;
  Ids ids_;
  Scheduler scheduler_;
  Crossings crossings_{gauges_.work};
  Timers timers_;
  std::vector<Poller*> pollers_;  // Null where one was unwatched during this poll.
  bool pollers_have_gaps_ = false;
  std::unique_ptr<IoLoop> io_;

  Ticks last_ring_work_ = 0;
  Doorbell::Ringers ringers_ = Doorbell::Ringers::fenced;
  bool has_unseen_work_ = false;
  bool is_helper_ = false;
  bool quitting_ = false;
};

}  // namespace segue
