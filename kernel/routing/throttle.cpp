#include "kernel/routing/throttle.hpp"

#include <utility>

#include <segue/text.hpp>

#include "kernel/runtime/tuning.hpp"

namespace segue {

std::vector<Problem> check(const ThrottleOptions& throttle, const std::string& setting) {
  std::vector<Problem> problems;
  if (is_limited(throttle) && throttle.messages < 1) {
    problems.push_back({setting, text::join(setting, ": messages is ", throttle.messages,
                                            ", but must be at least 1, or -1 for no limit")});
  }
  if (throttle.per.count() <= 0) {
    problems.push_back({setting, setting + ": per must be longer than zero"});
  }
  return problems;
}

Throttle::Throttle(const ThrottleOptions& options, Mode mode, const Clock& clock, Ticks point_start)
    : behavior_(options.behavior),
      mode_(mode),
      limit_(options.messages),
      period_(clock.ticks(options.per)),
      gap_(((period_ - 1) / limit_) + 1),
      point_start_(point_start),
      last_release_(clock.last()) {}

Ticks Throttle::ready_at(Ticks now) {
  // Time spent waiting is not idleness, so only a message's first question counts.
  if (!std::exchange(waiting_, true)) {
    has_extra_ = mode_ == Mode::input && now - last_release_ > period_;
  }
  if (has_extra_) return now;
  if (behavior_ == ThrottleBehavior::linear) return next_;
  return mode_ == Mode::input ? period_ready_at(now) : stretch_ready_at(now);
}

void Throttle::take(Ticks now) {
  waiting_ = false;
  last_release_ = now;
  if (std::exchange(has_extra_, false)) {
    slot_end_ = next_multiple(gap_, now);
  } else if (behavior_ == ThrottleBehavior::linear) {
    next_ = now < slot_end_ ? slot_end_ : now + gap_;
  } else {
    ++taken_;
    if (mode_ == Mode::output) remember_send(now);
  }
}

Ticks Throttle::next_multiple(Ticks step, Ticks now) const noexcept {
  return now + step - ((now - point_start_) % step);
}

Ticks Throttle::period_ready_at(Ticks now) {
  if (now >= next_) {
    next_ = next_multiple(period_, now);
    taken_ = 0;
  }
  return taken_ < limit_ ? now : next_;
}

Ticks Throttle::stretch_ready_at(Ticks now) {
  while (!runs_.empty() && runs_.front().last + period_ <= now) taken_ -= runs_.pop().messages;
  return taken_ < limit_ ? now : runs_.front().last + period_;
}

void Throttle::remember_send(Ticks now) {
  if (runs_.empty() || now - runs_.back().first > period_ / Ticks{tuning::throttle_runs}) {
    runs_.push({.first = now});
  }
  runs_.back().last = now;
  ++runs_.back().messages;
}

}  // namespace segue
