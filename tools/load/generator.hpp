#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <segue/perf/distribution.hpp>

#include "tools/load/target.hpp"

/// Puts a target under load from one thread, and measures it.
namespace segue::load {

/// One stretch of steady load.
struct Step {
  /// Messages a second, over all streams. A message is timed from when it was due, however late it
  /// could be sent. Without a rate, each is due as soon as the limits below let it go.
  std::optional<double> rate{};

  std::chrono::nanoseconds warm_up{};
  std::chrono::nanoseconds duration{};

  /// In place of those two. The time then runs until the last has come to its end.
  std::optional<std::uint64_t> messages{};

  /// Unanswered messages on each stream.
  std::uint64_t window = 1;

  /// Messages in all that the target has yet to pass on, where that shows. Without a limit, the
  /// step does not wait for them at all.
  std::optional<std::uint64_t> backlog = 10'000;

  /// How long the target may make no progress.
  std::chrono::nanoseconds timeout = std::chrono::seconds(10);

  /// How long to watch for duplicates after the last message.
  std::chrono::nanoseconds linger{};

  /// Whether to poll without ever sleeping.
  bool spins = false;
};

/// A tenth of a step.
struct Slice {
  double rate = 0;
  perf::Distribution latency_ns{};
};

struct Result {
  std::optional<double> offered_rate{};
  double seconds = 0;  ///< Zero if it ended while warming up.
  double rate = 0;     ///< Of the messages that came to their end in that time.

  std::uint64_t sent = 0;    ///< With the warm-up.
  std::uint64_t unsent = 0;  ///< Still due at the end. Each is timed up to that moment.
  Faults faults{};
  std::string failure{};  ///< Why it ended early.
  bool was_interrupted = false;

  Target::End end = Target::End::answered;
  perf::Distribution latency_ns{};  ///< To that end.
  perf::Distribution answer_ns{};   ///< If replies come before it.
  std::vector<Slice> slices{};

  // Of the generator itself.
  double busy_share = 0;
  perf::Distribution lateness_ns{};  ///< In noticing that a message was due.

  [[nodiscard]] bool is_sound() const noexcept { return failure.empty() && faults == Faults(); }
  [[nodiscard]] bool has_kept_up() const noexcept;

  /// Whether the figures say more about the generator than about the target.
  [[nodiscard]] bool is_limited_by_generator() const noexcept;
};

struct Progress {
  enum class Phase : std::uint8_t { warming_up, measuring, draining };

  Phase phase = Phase::measuring;
  double seconds = 0;
  Slice lately{};
  std::uint64_t under_way = 0;
};

struct Observer {
  /// At the beginning and at the end of the time that is measured.
  std::function<void()> on_mark{};

  /// Four times a second. Returns whether to go on.
  std::function<bool(const Progress&)> on_progress{};
};

/// Steps may follow one another on one target.
Result run(Target& target, const Step& step, const Observer& observer = {});

}  // namespace segue::load
