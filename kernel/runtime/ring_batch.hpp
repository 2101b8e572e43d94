#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include <segue/detail/envelope.hpp>
#include <segue/spsc_ring.hpp>

#include "kernel/runtime/tuning.hpp"

namespace segue {

/// Calls `take_one` for up to `limit` items of a ring, while fetching the messages further on from
/// the other core. It pops an item and returns true, or ends the batch. Returns how many it took.
template <class T, class EnvelopeOf, class TakeOne>
std::size_t take_batch(SpscRing<T>& ring, std::size_t limit, EnvelopeOf envelope_of,
                       TakeOne take_one) {
  const std::size_t batch = std::min(ring.available(), limit);
  const auto fetch = [&](std::size_t ahead) {
    const detail::Envelope* envelope = std::invoke(envelope_of, ring.peek(ahead));
    detail::prefetch_to_write(envelope);
    detail::prefetch(envelope + 1);
  };
  for (std::size_t ahead = 0; ahead < std::min(batch, tuning::prefetch_distance); ++ahead) {
    fetch(ahead);
  }
  std::size_t taken = 0;
  for (; taken < batch; ++taken) {
    if (taken + tuning::prefetch_distance < batch) fetch(tuning::prefetch_distance);
    if (!take_one()) break;
  }
  return taken;
}

}  // namespace segue
