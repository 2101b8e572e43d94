#include "kernel/routing/output.hpp"

#include <utility>

namespace segue {

Output::Output(Worker& worker, std::string name, State state, Priority priority, const ThrottleOptions& throttle)
    : Stage(worker, std::move(name), state, priority),
      throttle_timer_(worker.timers(), [this] { schedule_if_able(); }) {
  if (state != State::skipped && is_limited(throttle)) {
    throttle_.emplace(throttle, Mode::output, worker.clock(), worker.clock().last());
  }
}

std::size_t Output::take_turn(std::size_t limit) {
  std::size_t sent = 0;
  for (; sent < limit && !queue().empty() && is_running() && !blocked_; ++sent) {
    if (throttle_ && !throttle_allows()) break;
    Message message = queue().pop();
    const Charge charge = Charge::of(message);
    if (!driver_->offer(message)) {
      queue().push_front(std::move(message));
      set_blocked(true);
      break;
    }
    worker().ledger().leave_output_queue(charge);
    // Timed from after the send, so that however late that ran, the next gap is not short.
    if (throttle_) throttle_->take(worker().clock().now());
  }
  schedule_if_able();
  return sent + driver_->flush();
}

bool Output::throttle_allows() {
  const Ticks now = worker().clock().last();
  const Ticks ready = throttle_->ready_at(now);  // NOLINT(bugprone-unchecked-optional-access)
  if (ready <= now) return true;
  incidents().throttle_waits.add();
  throttle_timer_.set(ready);
  return false;
}

void Output::enqueue(Message&& message) {
  worker().ledger().enter_output_queue(Charge::of(message));
  queue().push(std::move(message));
  schedule_if_able();
}

void Output::put_back(Message&& message) {
  incidents().retried.add();
  worker().ledger().enter_output_queue(Charge::of(message));
  queue().push_front(std::move(message));
  schedule_if_able();
}

void Output::set_blocked(bool blocked) {
  blocked_ = blocked;
  direct_ = is_running() && !blocked_ && !throttle_;
  schedule_if_able();
}

void Output::on_state() { set_blocked(false); }

inline void Output::schedule_if_able() {
  if (!blocked_ && !queue().empty() && is_running() && !throttle_timer_.is_set()) {
    worker().scheduler().schedule(*this);
  }
}

}  // namespace segue
