#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include <segue/detail/envelope.hpp>
#include <segue/spsc_ring.hpp>

#include "kernel/message/pool.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue {

/// The consumer's view of a ring of messages, which fetches them from the other core ahead of need.
template <class T, auto envelope_of>
class Lookahead {
 public:
  /// How many items to pop now, up to `limit`. Starts on those that follow them too, so that they
  /// arrive while this batch is being worked on.
  std::size_t next_batch(SpscRing<T>& ring, std::size_t limit) noexcept {
    if (likely_next_ != nullptr) fetch_to_read(likely_next_);
    const std::size_t available = ring.available();
    if (available == 0) return 0;

    const std::size_t end = std::min(available, limit + tuning::prefetch_distance);
    for (std::size_t ahead = fetched_ - std::min(fetched_, ring.popped()); ahead < end; ++ahead) {
      const detail::Envelope* envelope = std::invoke(envelope_of, ring.peek(ahead));
      detail::prefetch_to_write(envelope);
      detail::prefetch(envelope + 1);
    }
    fetched_ = ring.popped() + end;
    likely_next_ =
        available == 1 ? Pool::block_after(*std::invoke(envelope_of, ring.peek())) : nullptr;
    return std::min(available, limit);
  }

 private:
  static void fetch_to_read(const std::byte* block) noexcept {
    detail::prefetch(block);
    detail::prefetch(block + detail::cache_line);
  }

  std::size_t fetched_ = 0;

  // Pools hand out blocks in order. Watching the one after a lone message lets the next cross cores
  // together with its pointer, not after it.
  const std::byte* likely_next_ = nullptr;
};

}  // namespace segue
