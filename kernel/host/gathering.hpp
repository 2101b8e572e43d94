#pragma once

#include <cstddef>

#include "kernel/runtime/tuning.hpp"

namespace segue {

/// Decides when a worker that has caught up with a producer should look away for a moment. Each
/// look takes the ring's lines from the producer and stalls it, which can halve a stream's rate.
///
/// A lone message, a burst or a conversation leaves some looks empty, and is never kept waiting.
class Gathering {
 public:
  /// `found` is what the last look brought.
  bool should_pause(std::size_t found) noexcept {
    if (streak_ < proof) {
      streak_ = found > 0 ? streak_ + 1 : 0;
      return false;
    }
    const bool has_slowed = streak_ > proof && found < tuning::gather_least;
    // A producer that waits for answers can keep pace with the pauses, so ask for proof again.
    if (has_slowed || ++streak_ == proof + pauses) streak_ = 0;
    return streak_ > 0 && found < tuning::gather_most;
  }

 private:
  static constexpr std::size_t proof = 4;  // Looks in a row that found something.
  static constexpr std::size_t pauses = 128;

  std::size_t streak_ = 0;
};

}  // namespace segue
