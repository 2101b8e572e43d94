#include "kernel/routing/output.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "kernel/routing/marks.hpp"
#include "kernel/runtime/tuning.hpp"
#include "kernel/store/backlog.hpp"

namespace segue {

Output::Output(Worker& worker, std::string name, State state)
    : Stage(worker, std::move(name), state),
      throttle_timer_(worker.timers(), [this] { schedule_if_able(); }) {}

void Output::set_throttle(std::shared_ptr<SharedThrottle> throttle) {
  throttle_ = std::move(throttle);
  throttle_timer_.cancel();
  set_blocked(blocked_);
}

void Output::set_max_age(std::optional<std::chrono::nanoseconds> max_age) {
  max_age_ = max_age;
  set_blocked(blocked_);
}

void Output::set_tiers(std::vector<Tier*> tiers) {
  tiers_.assign(std::move(tiers));
  tiers_.follow(*this);
}

std::size_t Output::take_turn(std::size_t limit) {
  // The scheduler sizes a turn by the output's own queue, so with tiers the clock must end it.
  const Ticks end = tiers_.empty() ? never : worker().after(tuning::turn_time);
  if (!tiers_.empty()) limit = worker().scheduler().batch_size();
  std::size_t sent = 0;
  for (Stage* queue = nullptr; sent < limit && (queue = next_queue()) != nullptr;) {
    const std::size_t count = send_from(
        *queue, tiers_.empty() ? limit - sent : std::min(sent + 1, tuning::tier_messages));
    sent += count;
    if (count == 0 || (end != never && worker().clock().now() >= end)) break;
  }
  schedule_if_able();
  return sent + (driver_ ? driver_->flush() : 0);
}

/// Its own queue goes first, since with tiers it has only what is older than theirs.
inline Stage* Output::next_queue() {
  if (!is_running() || blocked_) return nullptr;
  if (has_queued()) return this;
  return tiers_.empty() || (backlog() != nullptr && backlog()->size() > 0) ? nullptr
                                                                           : tiers_.next();
}

std::size_t Output::send_from(Stage& queue, std::size_t limit) {
  if (max_age_) {
    if (auto cause = marks::check_age(queue.queued().front(), *max_age_, worker())) {
      reject({.message = queue.dequeue(1).pop(), .cause = std::move(*cause)});
      return 1;
    }
    limit = 1;
  }
  return throttle_ ? offer_throttled(queue) : offer_queued(queue, std::min(limit, appetite_));
}

std::size_t Output::offer_queued(Stage& queue, std::size_t limit) {
  Batch messages = queue.dequeue(limit);
  const std::size_t offered = messages.size();
  Tier* tier = &queue != this ? static_cast<Tier*>(&queue) : nullptr;
  if (tier != nullptr && track() == Track::exit) tiers_.lend(*tier, messages);
  driver_->offer(messages);
  const std::size_t taken = offered - messages.size();
  if (tier != nullptr) tier->charge(taken);
  appetite_ = (2 * taken) + driver_->lookahead();
  if (taken < offered) {
    messages.for_each([this](const Envelope& left) { tiers_.take_back(left.id); });
    queue.enqueue_first(std::move(messages));
    set_blocked(true);
  }
  return taken;
}

std::size_t Output::offer_throttled(Stage& queue) {
  auto& [throttle, is_in_use] = *throttle_;
  if (is_in_use.test_and_set(std::memory_order_acquire)) return 0;  // Pairs with the clear below.
  const std::int64_t arrival_ns = queue.queued().front().arrival_ns;
  const std::uint64_t delivered = traffic().messages.value();
  is_releasing_ = true;
  const std::size_t sent = throttle_allows(throttle) ? offer_queued(queue, 1) : 0;
  // Timed from after the send, so that however late that ran, the next gap is not short.
  if (sent > 0) throttle.take(worker().clock().now());
  is_in_use.clear(std::memory_order_release);
  is_releasing_ = false;
  if (traffic().messages.value() > delivered && is_sample_due(0)) sample_latency(arrival_ns);
  return sent;
}

// The way from a timer to here is cold after a long gap. So the timer comes a little early, and the
// rest is spun.
bool Output::throttle_allows(Throttle& throttle) {
  Clock& clock = worker().clock();
  const Ticks ready = throttle.ready_at(clock.last());
  const Ticks lead =
      clock.is_manual() ? 0 : std::min(clock.ticks(tuning::throttle_lead), throttle.gap() / 16);
  if (ready - lead > clock.last()) {
    incidents().throttle_waits.add();
    throttle_timer_.set(ready - lead);
    return false;
  }
  while (clock.last() < ready) clock.now();
  return true;
}

void Output::line_up(Batch&& messages) {
  enqueue(std::move(messages));
  schedule_if_able();
}

void Output::on_arrival(Tier& tier) {
  if (direct_ && tier.priority() == Priority::realtime && next_queue() == &tier) {
    offer_queued(tier, worker().scheduler().batch_size());
  }
  schedule_if_able();
}

void Output::answered(const Message& request, std::string_view response) {
  worker().ledger().refund(Charge::of(request));
  count(1, request.body().size());
  if (is_sample_due(0)) sample_latency(envelope_of(request).arrival_ns);
  Message message = request.copy();
  message.set_body(response);
  const Recorder::Diversion diversion(worker().recorder(), track());
  if (Recorder* recorder = worker().recorder()) recorder->changed(label(), message, true);
  pass_on(std::move(message));
}

// One note moves it from this queue to the next, so a crash cannot leave it in neither.
void Output::pass_on(Message&& copy) {
  tiers_.take_back(copy.id());
  std::optional<std::string> cause = onward_.empty()
                                         ? "it was sent, but no route takes it on from this point"
                                         : marks::count_hop(copy, worker());
  if (cause) {
    return reject({.message = std::move(copy), .filter = input_side, .cause = std::move(*cause)});
  }
  const Recorder::Diversion diversion(worker().recorder(), track());
  worker().hand_to_each(onward_, Batch(std::move(copy)));
}

void Output::reject(QueuedMessage failed) {
  tiers_.take_back(failed.message.id());
  Component::reject(std::move(failed));
}

void Output::put_back(Batch&& messages) {
  incidents().retried.add(messages.size());
  std::vector<Message> returned;
  while (!tiers_.empty() && !messages.empty()) returned.push_back(messages.pop());
  for (Message& message : std::views::reverse(returned)) {
    Stage* tier = tiers_.take_back(message.id());
    (tier != nullptr ? tier : this)->enqueue_first(Batch(std::move(message)));
  }
  enqueue_first(std::move(messages));
  schedule_if_able();
}

void Output::set_blocked(bool blocked) {
  blocked_ = blocked || is_winding_down_;
  direct_ = is_running() && !blocked_ && !throttle_ && !max_age_;
  schedule_if_able();
  touch_backlog();
}

bool Output::wind_down() {
  if (!stop_taking_requests()) return false;
  is_winding_down_ = true;
  set_blocked(true);
  return !is_busy();
}

void Output::add_to(ComponentStatus& status) const {
  Stage::add_to(status);
  status.latency_ns += latency_.snapshot();
  if (driver_) driver_->add_to(status);
}

void Output::on_state() {
  is_winding_down_ = false;
  tiers_.follow(*this);
  set_blocked(false);
}

void Output::schedule_if_able() {
  const Stage* queue = throttle_timer_.is_set() ? nullptr : next_queue();
  if (queue == nullptr) return;
  if (queue != this) set_priority(queue->priority());
  worker().scheduler().schedule(*this);
}

}  // namespace segue
