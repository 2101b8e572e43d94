#include "kernel/routing/scheduler.hpp"

#include <algorithm>
#include <bit>

#include "kernel/runtime/tuning.hpp"

namespace segue {
namespace {

/// Under a manual clock no time passes, and a poll must end all the same.
constexpr std::size_t most_messages = 1U << 14U;

constexpr std::size_t lookahead = 4;

}  // namespace

Scheduler::Scheduler(Clock& clock) noexcept
    : clock_(clock), slice_(clock.ticks(tuning::poll_slice)) {}

std::size_t Scheduler::run_ready() {
  const Ticks end = clock_.last() + slice_;
  std::size_t handled = 0;
  std::size_t next_look = tuning::turn_messages;
  while (waiting_levels_ != 0) {
    const auto top = static_cast<std::size_t>(std::bit_width(waiting_levels_)) - 1;
    const bool uncontested = top == realtime || waiting_levels_ == 1U << top;
    handled += uncontested ? give_turn(top) : give_weighted_turn();
    if (handled >= next_look) {
      if (handled >= most_messages || clock_.now() >= end) break;
      next_look = handled + tuning::turn_messages;
    }
  }
  return handled;
}

inline std::size_t Scheduler::give_turn(std::size_t level) {
  Fifo<Stage*>& ready = ready_[level];
  // With traffic spread over thousands of routes, each has left the cache by its next turn.
  if (ready.size() > lookahead) {
    for (const void* memory : ready[lookahead]->first_touched_) detail::prefetch(memory);
  }
  Stage& stage = *ready.pop();
  if (ready.empty()) waiting_levels_ &= ~(1U << level);
  stage.scheduled_ = false;
  return stage.take_turn(tuning::turn_messages);
}

std::size_t Scheduler::give_weighted_turn() {
  auto chosen = static_cast<std::size_t>(std::countr_zero(waiting_levels_));
  for (std::size_t level = chosen + 1; level < realtime; ++level) {
    if (!ready_[level].empty() && lead_[level] <= lead_[chosen]) chosen = level;
  }
  // Stopping at zero keeps a level that had nothing to do from saving up time.
  const Ticks least = lead_[chosen];
  for (Ticks& lead : lead_) lead = std::max<Ticks>(lead - least, 0);

  const Ticks start = clock_.now();
  const std::size_t handled = give_turn(chosen);
  lead_[chosen] = (clock_.now() - start + 1) << (realtime - 1 - chosen);
  return handled;
}

}  // namespace segue
