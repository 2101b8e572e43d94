#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <iterator>
#include <optional>

namespace segue::load {

/// Nanoseconds of the steady clock.
using Moment = std::int64_t;

inline Moment now() noexcept { return std::chrono::steady_clock::now().time_since_epoch().count(); }

/// When each message of one stream was due.
class Timeline {
 public:
  /// From the message `first` on, one is due every `step_ns`.
  void plan(std::uint64_t first, Moment due, double step_ns) {
    runs_.push_back({first, due, step_ns});
  }

  /// Empty if it has been forgotten.
  [[nodiscard]] std::optional<Moment> due(std::uint64_t sequence) const noexcept {
    const bool is_in_first = runs_.size() == 1 || (runs_.size() > 1 && sequence < runs_[1].first);
    const auto after = is_in_first ? runs_.begin() + 1
                                   : std::ranges::upper_bound(runs_, sequence, {}, &Run::first);
    if (after == runs_.begin() || sequence < runs_.front().first) return std::nullopt;
    const Run& run = *std::prev(after);
    return run.due + static_cast<Moment>(static_cast<double>(sequence - run.first) * run.step_ns);
  }

  void forget_before(std::uint64_t sequence) noexcept {
    while (runs_.size() > 1 && runs_[1].first <= sequence) runs_.pop_front();
  }

 private:
  struct Run {
    std::uint64_t first;
    Moment due;
    double step_ns;
  };
  std::deque<Run> runs_;
};

}  // namespace segue::load
