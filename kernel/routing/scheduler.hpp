#pragma once

#include <array>
#include <cstddef>

#include "kernel/routing/stage.hpp"
#include "kernel/runtime/clock.hpp"
#include "kernel/runtime/fifo.hpp"

namespace segue {

/// Gives turns to one worker's stages that have messages. Within a priority they go round. Realtime
/// goes before the rest, and of those the one that has had the least time for its weight.
class Scheduler {
 public:
  Scheduler(Clock& clock, std::size_t batch_size) noexcept;

  [[nodiscard]] std::size_t batch_size() const noexcept { return batch_size_; }

  void schedule(Stage& stage) {
    if (stage.scheduled_) return;
    stage.scheduled_ = true;
    const auto level = static_cast<std::size_t>(stage.priority_);
    ready_[level].push(&stage);
    waiting_levels_ |= 1U << level;
  }

  /// Returns whether it was scheduled.
  bool cancel(Stage& stage) noexcept;

  /// Realtime messages may come at any moment, so a poll gives only one turn to any other stage.
  void expect_realtime(bool is_expected) noexcept { expects_realtime_ = is_expected; }

  /// Fetches what queueing for a stage and beginning its turn will read.
  static void prefetch(const Stage& stage) noexcept {
    for (std::size_t line = 0; line < 4; ++line) {
      detail::prefetch(reinterpret_cast<const char*>(&stage) + (line * detail::cache_line));
    }
  }

  /// Runs stages until none is ready or the slice is up. Returns how much work that was.
  std::size_t run() { return waiting_levels_ == 0 ? 0 : run_ready(); }

 private:
  static constexpr auto realtime = static_cast<std::size_t>(Priority::realtime);

  std::size_t run_ready();
  std::size_t give_turn(std::size_t level);
  std::size_t give_full_turn(Stage& stage);
  std::size_t give_weighted_turn();

  unsigned waiting_levels_ = 0;  // A bit for each level of `ready_` that is not empty.
  bool expects_realtime_ = false;
  std::array<Fifo<Stage*>, realtime + 1> ready_;
  std::array<Ticks, realtime> lead_{};  // Weighted time had, beyond the level that had the least.
  Clock& clock_;
  const std::size_t batch_size_;
  const Ticks slice_;
  const Ticks turn_time_;
};

}  // namespace segue
