#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "kernel/runtime/clock.hpp"

namespace segue {

class Timer;

/// One worker's deadlines, as a binary heap. Each timer knows its place, so it can be moved or
/// cancelled without a search.
class Timers {
 public:
  [[nodiscard]] Ticks next() const noexcept { return heap_.empty() ? never : heap_[0].deadline; }

  /// Runs the timers that are due, and returns how many.
  std::size_t fire(Ticks now) { return next() > now ? 0 : fire_due(now); }

 private:
  friend class Timer;
  struct Entry {
    Ticks deadline;
    Timer* timer;
  };

  std::size_t fire_due(Ticks now);
  void set(Timer& timer, Ticks deadline);
  void remove(Timer& timer) noexcept;
  void settle(std::size_t hole, Entry entry) noexcept;
  void put(std::size_t place, Entry entry) noexcept;

  std::vector<Entry> heap_;
};

/// Calls its action once for each time that it is set. The action must not destroy the timer.
class Timer {
 public:
  Timer(Timers& timers, std::function<void()> action)
      : timers_(timers), action_(std::move(action)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  /// Replaces any earlier deadline.
  void set(Ticks deadline) { timers_.set(*this, deadline); }
  void cancel() noexcept {
    if (is_set()) timers_.remove(*this);
  }
  [[nodiscard]] bool is_set() const noexcept { return place_ != unset; }

 private:
  friend class Timers;
  static constexpr std::size_t unset = ~std::size_t{0};

  Timers& timers_;
  std::function<void()> action_;
  std::size_t place_ = unset;
};

}  // namespace segue
