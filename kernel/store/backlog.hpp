#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <segue/perf/counter.hpp>

#include "kernel/runtime/tuning.hpp"
#include "kernel/store/page.hpp"

namespace segue {

class Recorder;
class Stage;

/// The part of a stage's queue that is parked in the store. It stands behind the part in memory.
///
/// A route or router takes messages straight away while it keeps up, so that one flush covers a
/// message's whole way through the engine. For any other output every message is parked, since the
/// store returns none before it is safe.
class Backlog : private Request {
 public:
  enum class Leads : std::uint8_t { onward, outside, outside_and_on };

  explicit Backlog(Stage& stage);

  /// Within `Store::call`, once the store is running. `labels` ends with the stage's own queue, and
  /// begins with `ahead` that are asked for all at once. `parked` is how many the new ones hold.
  void bind(Leads leads, std::vector<Label> labels, std::size_t ahead, std::uint64_t parked);

  static Backlog& of(Request& request) noexcept { return static_cast<Backlog&>(request); }

  /// Takes the place of `Stage::accept`.
  void accept(Batch&& arrivals);

  /// The stage's queue or state has changed.
  void touch();

  /// At the end of a poll that touched it.
  void tend();
  void on_answer();

  /// An operator has taken this many.
  void withdraw(std::size_t count) noexcept;

  [[nodiscard]] bool is_asking() const noexcept { return is_asking_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return parked_.value(); }

  [[nodiscard]] Track own_track() const noexcept { return forwards ? Track::main : Track::exit; }

 private:
  void park(Track track, Batch&& arrivals);
  void give_back(Batch&& taken);
  [[nodiscard]] bool is_running_low() const noexcept;

  Stage& stage_;
  Recorder& recorder_;
  perf::Counter parked_;
  std::uint64_t given_back_at_ = 0;  // A mark on its own track.
  bool is_touched_ = false;
  bool is_asking_ = false;
  bool is_answer_stale_ = false;  // The stage has stopped since the question.
  std::string obstacle_;          // Why the first parked message cannot be read.
};

}  // namespace segue
