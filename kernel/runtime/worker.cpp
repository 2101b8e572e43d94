#include "kernel/runtime/worker.hpp"

#include <algorithm>
#include <utility>

#include "kernel/message/lineage.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue {

Worker::Worker(std::size_t index, Commons& commons)
    : index_(index),
      commons_(commons),
      pool_(Pool::open(commons.options.memory, commons.options.reserve)),
      clock_(commons.options.clock),
      ledger_(commons.budgets),
      ids_(commons.ids),
      scheduler_(clock_, commons.options.batch_size) {}

void Worker::connect(Worker& receiver) {
  crossings_.connect(receiver.index_, receiver.crossings_, receiver.mailbox_->bell());
}

std::size_t Worker::poll() {
  const Ticks now = clock_.now();
  gauges_.begin_poll();
  std::size_t work = io_ ? io_->reap() : 0;
  if (recorder_) work += recorder_->collect();
  work += mailbox_->run();
  if (const std::size_t from_rings = crossings_.receive() + run_pollers(); from_rings > 0) {
    work += from_rings;
    last_ring_work_ = now;
  }
  work += timers_.fire(now);
  work += scheduler_.run();
  work += commit();
  ledger_.post();
  work += crossings_.publish();
  if (io_) work += io_->submit();
  if (work == 0 && is_helper_) {
    work = commons_.chores.help(*this);
    if (work > 0) last_ring_work_ = clock_.now();
  }
  gauges_.end_poll(work > 0);
  return work + (std::exchange(has_unseen_work_, false) ? 1 : 0);
}

std::size_t Worker::poll_or_sleep(std::chrono::nanoseconds limit) {
  Doorbell& bell = mailbox_->bell();
  bell.announce(ringers_, io_ ? Doorbell::Bed::descriptor : Doorbell::Bed::futex);
  const std::size_t work = poll();
  if (work == 0) {
    limit = std::min<std::chrono::nanoseconds>(
        limit, crossings_.has_parked() ? tuning::parked_retry : tuning::longest_sleep);
    if (timers_.next() != never) {
      // A long sleep ends early by more than clocks can drift, and a short one follows it.
      const auto until_due = clock_.duration(timers_.next() - clock_.last());
      limit = std::min(limit, until_due - (until_due / 512) - tuning::wake_margin);
    }
    if (limit.count() > 0) {
      pool_->flush();
      gauges_.work.sleeps.add();
      gauges_.work.system_calls.add();
      io_ ? io_->wait(limit) : bell.block(limit);
      if (bell.has_rung()) gauges_.work.wakes.add();
    }
  }
  bell.retract();
  return work;
}

void Worker::run() {
  const bool never_sleeps = commons_.options.idle == Idle::spin;
  const Ticks spin_time = clock_.ticks(tuning::spin_time);
  const Ticks wake_margin = clock_.ticks(2 * tuning::wake_margin);
  while (!quitting_) {
    // Sockets do not start a spin: their next message costs a system call either way, and waiting
    // for it in the kernel lets a batch gather.
    const bool expects_more =
        clock_.last() - last_ring_work_ < spin_time || timers_.next() - wake_margin < clock_.last();
    if (poll() == 0 && !never_sleeps && !expects_more) poll_or_sleep(tuning::longest_sleep);
  }
}

std::size_t Worker::run_pollers() {
  std::size_t work = 0;
  for (std::size_t next = 0; next < pollers_.size(); ++next) {  // NOLINT(*-loop-convert): it grows
    if (Poller* poller = pollers_[next]) work += poller->poll();
  }
  if (std::exchange(pollers_have_gaps_, false)) std::erase(pollers_, nullptr);
  return work;
}

void Worker::watch(Poller& poller) {
  if (!std::exchange(poller.watched_, true)) pollers_.push_back(&poller);
}

void Worker::unwatch(Poller& poller) noexcept {
  if (!std::exchange(poller.watched_, false)) return;
  *std::ranges::find(pollers_, &poller) = nullptr;
  pollers_have_gaps_ = true;
}

void Worker::hand_for(Label queue, Stage& stage, Batch&& messages) {
  if (recorder_) recorder_->queued(queue, messages);
  if (&stage.worker() == this) {
    stage.receive(std::move(messages));
  } else {
    crossings_.send(stage, stage.worker().index_, std::move(messages));
  }
}

void Worker::hand_copies(Stage& stage, const Batch& messages) {
  Batch copies;
  messages.for_each([&](Envelope& original) { copies.push(duplicate(original)); });
  hand(stage, std::move(copies));
}

Message Worker::duplicate(Envelope& original) {
  Lineage::record(original, pool());
  Message copy = share_content(pool(), {original.body, original.size}, original.properties);
  descend(copy, original);
  return copy;
}

void Worker::descend(Message& child, const Envelope& parent) {
  Envelope& envelope = envelope_of(child);
  inherit(envelope, parent);
  envelope.id = ids_.next();
  ledger_.charge(envelope);
  if (recorder_) recorder_->derived(child, parent);
}

IoLoop& Worker::io(const std::function<std::unique_ptr<IoLoop>(Worker&)>& make_default) {
  if (!io_) io_ = (commons_.options.io ? commons_.options.io : make_default)(*this);
  return *io_;
}

}  // namespace segue
