#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <segue/perf/counters.hpp>
#include <segue/perf/histogram.hpp>

#include "tools/load/roll.hpp"
#include "tools/load/script.hpp"
#include "tools/load/timeline.hpp"

namespace segue::load {

/// To within 0.4%.
using FineHistogram = perf::Histogram<7>;

/// Counts of what should never happen.
struct Faults {
  std::uint64_t lost = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t reordered = 0;  ///< Came after a later message of the same connection.
  std::uint64_t damaged = 0;
  std::uint64_t unknown = 0;  ///< Messages or replies that name no message of this run.
  std::uint64_t refused = 0;
  std::uint64_t unanswered = 0;

  static constexpr auto fields() {
    using perf::Field;
    return std::array{Field{"lost", &Faults::lost},
                      Field{"duplicated", &Faults::duplicated},
                      Field{"reordered", &Faults::reordered},
                      Field{"damaged", &Faults::damaged},
                      Field{"unknown", &Faults::unknown},
                      Field{"refused", &Faults::refused},
                      Field{"unanswered", &Faults::unanswered}};
  }
  bool operator==(const Faults&) const = default;
};

enum class Bytes : std::uint8_t { must_stay, may_change };

/// What was sent, and what has become of it. The generator writes the one, and a target the other.
class Books {
 public:
  struct Stream {
    std::uint64_t sent = 0;
    std::uint64_t answered = 0;
    Roll answers{};
    Roll arrivals{};
    Timeline timeline{};
  };

  Books(const Script& script, std::size_t stream_count) : streams(stream_count), script_(script) {}

  /// A reply that names its message.
  void answer(std::string_view stamp, bool is_positive);

  /// One that does not, and so is for the oldest.
  void answer_oldest(std::size_t stream, bool is_positive);

  /// Where no replies come, being taken is the answer to the next so many.
  void take(std::size_t stream, std::uint64_t count);

  /// At the far end, where each message must come once and in order.
  void arrive(std::string_view body, Bytes bytes);

  /// Anywhere else, where it is only timed.
  void sight(Serial serial) noexcept;

  std::vector<Stream> streams;
  std::vector<std::size_t> answered_streams;  ///< Since the generator last looked.

  std::uint64_t sent = 0;
  std::uint64_t answered = 0;
  std::uint64_t arrived = 0;

  /// Those that the target is known to be done with, though some may have gone astray.
  std::uint64_t passed = 0;

  Faults faults;

  /// When the target last looked.
  Moment looked_at = 0;

  // Of the messages that were due from this moment on.
  Moment timed_from = 0;
  bool times_answers = true;
  std::unique_ptr<FineHistogram> answer_ns = std::make_unique<FineHistogram>();
  std::unique_ptr<FineHistogram> arrival_ns = std::make_unique<FineHistogram>();

 private:
  [[nodiscard]] bool was_sent(const std::optional<Serial>& serial) const noexcept;
  void count_answer(Serial serial, bool is_positive);
  void note_answers(std::size_t stream, std::uint64_t count);
  void time(Serial serial, FineHistogram& histogram) const noexcept;

  const Script& script_;
};

}  // namespace segue::load
