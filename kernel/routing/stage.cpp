#include "kernel/routing/stage.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "kernel/runtime/worker.hpp"
#include "kernel/store/backlog.hpp"

namespace segue {

Stage::Stage(Worker& worker, std::string name, State state)
    : Component(worker, std::move(name), state),
      has_backlog_(worker.recorder() != nullptr),
      backlog_(has_backlog_ ? std::make_unique<Backlog>(*this) : nullptr) {
  worker.gauges().add_stages(1);
}

Stage::~Stage() {
  worker().scheduler().cancel(*this);
  worker().gauges().add_stages(-1);
}

void Stage::receive_in_backlog(Batch&& messages) { backlog_->accept(std::move(messages)); }

void Stage::set_priority(Priority priority) {
  if (priority == priority_) return;
  const bool was_scheduled = worker().scheduler().cancel(*this);
  priority_ = priority;
  if (was_scheduled) worker().scheduler().schedule(*this);
}

bool Stage::is_at_rest() const {
  return !is_running() && !is_busy() &&
         (!has_backlog_ || (!has_queued() && !backlog_->is_asking()));
}

Track Stage::track() const noexcept { return has_backlog_ ? backlog_->own_track() : Track::main; }

void Stage::set_holding_up(bool is_holding_up) noexcept {
  if (std::exchange(is_holding_up_, is_holding_up) == is_holding_up) return;
  worker().ledger().hold_up(queue_, is_holding_up ? 1 : -1);
}

void Stage::touch_backlog() noexcept {
  if (has_backlog_) backlog_->touch();
}

void Stage::tell_watchers(const Batch& messages, std::int64_t sign) noexcept {
  if (is_holding_up_) worker().ledger().hold_up(messages, sign);
  touch_backlog();
}

void Stage::add_to(ComponentStatus& status) const {
  Component::add_to(status);
  const std::uint64_t queued = queued_.value() + (has_backlog_ ? backlog_->size() : 0);
  status.queued += queued;
  status.traffic += traffic_;
  if (const std::chrono::nanoseconds arrival(oldest_arrival_ns_.value());
      queued > 0 && arrival.count() > 0) {
    const std::chrono::nanoseconds now(Clock(worker().commons().options.clock).wall_ns());
    status.oldest = std::max(now - arrival, status.oldest.value_or(std::chrono::nanoseconds(0)));
  }
}

}  // namespace segue
