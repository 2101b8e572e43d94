#include "kernel/routing/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernel/runtime/tuning.hpp"

namespace segue {
namespace {

/// Under a manual clock no time passes, and a poll must end all the same.
constexpr std::size_t most_messages = 1U << 14U;

constexpr std::size_t lookahead = 4;

/// Turns that are not full are short, so they share one reading of the clock.
constexpr std::size_t turns_between_looks = 32;

}  // namespace

Scheduler::Scheduler(Clock& clock, std::size_t batch_size) noexcept
    : clock_(clock),
      batch_size_(batch_size),
      slice_(clock.ticks(tuning::poll_slice)),
      turn_time_(clock.ticks(tuning::turn_time)) {}

bool Scheduler::cancel(Stage& stage) noexcept {
  if (!std::exchange(stage.scheduled_, false)) return false;
  const auto level = static_cast<std::size_t>(stage.priority_);
  Fifo<Stage*>& ready = ready_[level];
  for (std::size_t left = ready.size(); left > 0; --left) {
    if (Stage* other = ready.pop(); other != &stage) ready.push(other);
  }
  if (ready.empty()) waiting_levels_ &= ~(1U << level);
  return true;
}

std::size_t Scheduler::run_ready() {
  const Ticks end = clock_.last() + slice_;
  std::size_t handled = 0;
  for (std::size_t turns = 1; waiting_levels_ != 0; ++turns) {
    const auto top = static_cast<std::size_t>(std::bit_width(waiting_levels_)) - 1;
    const bool uncontested = top == realtime || waiting_levels_ == 1U << top;
    handled += uncontested ? give_turn(top) : give_weighted_turn();
    if (turns % turns_between_looks == 0) clock_.now();
    if (clock_.last() >= end || handled >= most_messages) break;
    if (expects_realtime_ && top != realtime && waiting_levels_ < 1U << realtime) break;
  }
  return handled +
         (waiting_levels_ != 0 ? 1 : 0);  // Turns still to give are work, or it might sleep.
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
  if (stage.queue_.size() >= stage.turn_messages_) [[unlikely]] {
    return give_full_turn(stage);
  }
  return stage.take_turn(stage.turn_messages_);
}

// So a cheap stage gets large batches, and a slow one holds up the others by one message.
std::size_t Scheduler::give_full_turn(Stage& stage) {
  const Ticks start = clock_.now();
  const std::size_t handled = stage.take_turn(stage.turn_messages_);
  if (handled == 0) return 0;
  const auto fitting = static_cast<std::size_t>(static_cast<Ticks>(handled) * turn_time_ /
                                                (clock_.now() - start + 1));
  stage.turn_messages_ = static_cast<std::uint16_t>(std::clamp<std::size_t>(
      std::min(fitting, std::size_t{4} * stage.turn_messages_), 1, batch_size_));
  return handled;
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
