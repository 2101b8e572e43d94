#include "kernel/routing/input.hpp"

#include <algorithm>
#include <utility>

#include "kernel/runtime/tuning.hpp"

namespace segue {
namespace {

/// Each may bring a full batch, so a poll serves only so many.
constexpr std::size_t sources_a_poll = 16;

}  // namespace

Source::Source(Input& input)
    : input_(input), timer_(input.worker().timers(), [this] { resume(); }) {
  input.sources_.insert(this);
  input.tune(throttle_, ThrottleScope::connection);
}

Source::~Source() {
  input_.sources_.erase(this);
  if (in_line_) input_.leave_line(*this);
  if (Recorder* recorder = input_.worker().recorder()) recorder->forget(*this);
}

Input::Input(Worker& worker, std::string name, State state, Mode mode, const InputOptions& options)
    : Component(worker, std::move(name), state),
      budget_index_(worker.commons().add_input(this->name(), options.memory_budget,
                                               worker.mailbox()->bell())),
      options_(options),
      budget_(worker.commons().budgets.back().get()),
      also_sends_(mode != Mode::input),
      throttle_timer_(worker.timers(), [] {}) {}  // It only ends the sleep; poll() does the rest.

void Input::set_throttle(const ThrottleOptions& throttle) {
  if (std::exchange(options_.throttle, throttle) == throttle) return;
  credit_ = 0;
  throttle_timer_.cancel();
  tune(throttle_, ThrottleScope::point);
  for (Source* source : sources_) {
    tune(source->throttle_, ThrottleScope::connection);
    if (source->timer_.is_set()) source->timer_.set(0);
  }
}

void Input::tune(std::optional<Throttle>& throttle, ThrottleScope scope) {
  if (!is_limited(options_.throttle) || options_.throttle.scope != scope || started_ == never) {
    throttle.reset();
  } else if (throttle) {
    throttle->retune(options_.throttle, worker().clock());
  } else {
    throttle.emplace(options_.throttle, Direction::in, worker().clock(), started_);
  }
}

void Input::take_in(const Batch& messages, std::int64_t charged) {
  credit_ -= charged;
  worker().ledger().charge(budget_index_, static_cast<std::size_t>(charged));
  perf::count(traffic_, messages.size(), messages.bytes());
  worker().gauges().work.messages.add(messages.size());
  if (Recorder* recorder = worker().recorder()) [[unlikely]] {
    recorder->admitted(label(), messages);
  }
}

void Input::admit_leftovers() {
  Batch leftovers;
  driver_->sweep(leftovers);
  std::int64_t charged = 0;
  leftovers.for_each([&](Envelope& each) { charged += stamp(each, worker().arrival_ns()); });
  if (!leftovers.empty()) route(std::move(leftovers), charged);
}

void Input::route(Batch&& messages, std::int64_t charged) {
  if (!options_.charset.empty()) [[unlikely]] {
    messages.for_each([&](Envelope& envelope) {
      if (properties::find(envelope.properties, assumed_charset) != nullptr) return;
      properties::add(envelope.properties, assumed_charset, options_.charset, worker().pool());
      charged += footprint(envelope) - envelope.charge;
      envelope.charge = footprint(envelope);
    });
  }
  take_in(messages, charged);
  if (!routes_.empty()) [[likely]] {
    return worker().hand_to_each(routes_, std::move(messages));
  }
  while (!messages.empty()) turn_down(messages.pop(), "this input is not attached to any route");
}

void Input::turn_down(Message&& message, std::string cause) {
  reject({.message = std::move(message),
          .filter = also_sends_ ? input_side : "",
          .cause = std::move(cause)});
}

// Anyone who can connect can send junk, so junk must not fill an error queue in memory and stop the
// point.
void Input::refuse(Message&& message, std::string cause) {
  const Commons& commons = worker().commons();
  if (worker().recorder() != nullptr || commons.errors.shelf.bytes() + message.body().size() <
                                            commons.options.error_queue_bytes / 2) {
    return turn_down(std::move(message), std::move(cause));
  }
  worker().ledger().refund(Charge::of(message));
  incidents().dropped.add();
  report(Severity::warning,
         cause + "; it was refused, and not kept, as the error queue is half full");
}

void Input::on_state() {
  credit_ = 0;
  if (!is_running() || started_ != never) {
    return;  // Stopping and starting is no way round a throttle.
  }
  started_ = worker().clock().now();
  tune(throttle_, ThrottleScope::point);
  for (Source* source : sources_) tune(source->throttle_, ThrottleScope::connection);
}

bool Input::open_gate(Source& source) {
  if (source.is_waiting()) return false;
  const Ticks now = is_limited(options_.throttle) ? worker().clock().now() : 0;
  if (const Ticks ready = source.throttle_ ? source.throttle_->ready_at(now) : 0; ready > now) {
    incidents().throttle_waits.add();
    source.timer_.set(ready);
    return false;
  }
  if ((!line_.empty() && turn_ != &source) || !is_gate_open()) {
    join_line(source);
    return false;
  }

  // A turn is one message under a throttle, and one stride of the budget otherwise.
  turn_ = nullptr;
  if (source.throttle_) {
    source.throttle_->take(now);
  } else if (throttle_) {
    throttle_->take(worker().clock().last());
  } else {
    const std::int64_t copies = std::max<std::int64_t>(std::ssize(routes_), 1);
    credit_ = std::min(budget_->room() / copies, std::int64_t{tuning::budget_stride});
  }
  return true;
}

bool Input::is_gate_open() {
  const Recorder* recorder = worker().recorder();
  if (!is_running() || (recorder != nullptr && !recorder->has_room())) return false;
  const Ticks now = worker().clock().last();
  if (const Ticks ready = throttle_ ? throttle_->ready_at(now) : 0; ready > now) {
    if (!throttle_timer_.is_set()) {
      incidents().throttle_waits.add();
      throttle_timer_.set(ready);
    }
    return false;
  }
  worker().ledger().post();
  if (out_of_budget_) {
    out_of_budget_ = !budget_->has_recovered();
  } else if (budget_->room() <= 0) {
    out_of_budget_ = true;
    incidents().budget_waits.add();
    if (pause_warning_.try_begin(worker().clock())) {
      report(Severity::warning, "paused until its outputs catch up, as its memory_budget is spent");
    }
  }
  return !out_of_budget_;
}

void Input::join_line(Source& source) {
  source.in_line_ = true;
  line_.push(&source);
  worker().watch(*this);
}

void Input::leave_line(Source& source) noexcept {
  for (std::size_t place = 0; place < line_.size(); ++place) {
    if (line_[place] == &source) line_[place] = nullptr;
  }
}

std::size_t Input::poll() {
  std::size_t served = 0;
  while (served < sources_a_poll && !line_.empty()) {
    if (line_.front() != nullptr && !is_gate_open()) break;
    turn_ = line_.pop();
    if (turn_ == nullptr) {
      if (throttle_ && line_.empty()) throttle_->give_up();
      continue;
    }
    turn_->in_line_ = false;
    turn_->resume();
    turn_ = nullptr;
    ++served;
  }
  if (line_.empty()) worker().unwatch(*this);
  return served;
}

void Input::add_to(ComponentStatus& status) const {
  Component::add_to(status);
  status.traffic += traffic_;
  status.admitted += admitted();
  status.budget_used = static_cast<std::uint64_t>(std::max<std::int64_t>(budget_->used(), 0));
}

}  // namespace segue
