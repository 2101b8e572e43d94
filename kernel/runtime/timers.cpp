#include "kernel/runtime/timers.hpp"

namespace segue {

std::size_t Timers::fire_due(Ticks now) {
  // An action may set its timer for the present; the limit keeps that from holding up the poll.
  const std::size_t limit = heap_.size();
  std::size_t fired = 0;
  for (; fired < limit && next() <= now; ++fired) {
    Timer& timer = *heap_[0].timer;
    remove(timer);
    timer.action_();
  }
  return fired;
}

void Timers::set(Timer& timer, Ticks deadline) {
  if (!timer.is_set()) {
    heap_.emplace_back();
    timer.place_ = heap_.size() - 1;
  }
  settle(timer.place_, {.deadline = deadline, .timer = &timer});
}

void Timers::remove(Timer& timer) noexcept {
  const std::size_t hole = std::exchange(timer.place_, Timer::unset);
  const Entry last = heap_.back();
  heap_.pop_back();
  if (hole < heap_.size()) settle(hole, last);
}

// Moves the hole up or down until `entry` belongs in it.
void Timers::settle(std::size_t hole, Entry entry) noexcept {
  while (hole > 0 && entry.deadline < heap_[(hole - 1) / 2].deadline) {
    put(hole, heap_[(hole - 1) / 2]);
    hole = (hole - 1) / 2;
  }
  for (std::size_t child = (2 * hole) + 1; child < heap_.size(); child = (2 * hole) + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].deadline < heap_[child].deadline) ++child;
    if (entry.deadline <= heap_[child].deadline) break;
    put(hole, heap_[child]);
    hole = child;
  }
  put(hole, entry);
}

void Timers::put(std::size_t place, Entry entry) noexcept {
  heap_[place] = entry;
  entry.timer->place_ = place;
}

}  // namespace segue
