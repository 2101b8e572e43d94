#pragma once

#include <chrono>
#include <cstddef>

/// The kernel's tuning constants, each with its reason.
namespace segue::tuning {

using std::chrono::microseconds;
using std::chrono::milliseconds;

/// Messages taken from a producer in one poll. Enough to pay for the poll many times over, few
/// enough that they are still in the nearest cache when their routes run.
inline constexpr std::size_t lane_batch = 128;

/// The same from another worker, whose ring must be emptied as fast as a busy poll can fill it.
inline constexpr std::size_t crossing_batch = 256;

/// Messages beyond a batch that are fetched while it is worked on.
inline constexpr std::size_t prefetch_distance = 32;

/// How far ahead a producer takes back the blocks that it will fill: a slow crossing's worth.
inline constexpr std::size_t recycle_distance_bytes = 4096;

/// A worker that has caught up with a stream looks away for this long. That is worth it only while
/// so many come meanwhile that the looks would stall the producer, and so few that the ring cannot
/// fill.
inline constexpr microseconds gather_time{10};
inline constexpr std::size_t gather_least = 20;
inline constexpr std::size_t gather_most = 512;

/// Slots between two workers. A full ring parks messages, so this only has to cover a few polls.
inline constexpr std::size_t crossing_slots = 1024;

/// How soon a sleeping worker looks again at a ring that was full.
inline constexpr microseconds parked_retry{200};

/// What may lie between a host thread and a worker, outside any budget.
inline constexpr std::size_t lane_slots = 4096;
inline constexpr std::size_t lane_bytes = std::size_t{4} << 20;

/// A route or output handles as many messages as fit in this time before the next has its turn.
inline constexpr microseconds turn_time{20};

/// On a worker that has realtime work too, other routes stop between two filter calls after this.
inline constexpr microseconds yield_time{5};

/// After this, a route with a filter that may take long begins no more calls, so that it can be
/// stopped even if every message runs into a script's time limit.
inline constexpr microseconds longest_turn{100'000};

/// The most that an output with several priorities sends for one before it chooses again.
inline constexpr std::size_t tier_messages = 16;

/// A filter is shared with other workers if a call takes this long, which is several times what it
/// costs to bring a message there and back, and if the calls at hand are worth a wake-up.
inline constexpr std::chrono::nanoseconds least_shared_call{1500};
inline constexpr microseconds least_shared_time{20};

/// A wave gives each worker about this much to do, and at least so many calls, so that waiting for
/// the last call costs a few percent.
inline constexpr microseconds wave_time{500};
inline constexpr std::size_t wave_calls = 4;
inline constexpr std::size_t most_wave_calls = 256;  ///< More would not stay in the cache.

/// Turns between two looks at whether a route's filters have become worth sharing.
inline constexpr std::size_t turns_between_probes = 256;

/// With more input routers than this, they and their routes no longer fit in a core's own cache. A
/// dynamic router then works on several messages at once, so that their misses overlap.
inline constexpr std::size_t cached_destinations = 2048;

/// After running routes for this long, a poll returns to sockets, rings and timers.
inline constexpr microseconds poll_slice{200};

/// Bytes that an input admits between looks at its budget, which other workers write to.
inline constexpr std::size_t budget_stride = std::size_t{128} << 10;

/// How soon a route that has paused for an overdrawn budget or for the store looks again.
inline constexpr milliseconds overdraft_retry{5};

/// What a stage asks back from the store at a time. The most covers a slow flush of a fast stream,
/// and the least is all that a stage which never gets going keeps in memory.
inline constexpr std::size_t least_refill_bytes = std::size_t{64} << 10;
inline constexpr std::size_t most_refill_bytes = std::size_t{4} << 20;

/// Routes leave the rest for the next poll once its page has this much, as a page needs room on
/// disk all at once.
inline constexpr std::size_t page_bytes = std::size_t{2} << 20;

/// With this much waiting for a flush, a worker's routes pause. Its inputs have done so long
/// before.
inline constexpr std::size_t congestion_bytes = std::size_t{128} << 20;

/// How long to spin on an empty ring before sleeping: a few times what a wake-up costs.
inline constexpr microseconds spin_time{50};

/// A sleep ends this long before its deadline and spins the rest, as wake-ups come late.
inline constexpr microseconds wake_margin{80};

/// The most that a throttled output spins, holding its worker, to release a message on time.
inline constexpr microseconds throttle_lead{1};

/// No sleep is longer, which keeps arithmetic on deadlines far from overflow.
inline constexpr std::chrono::hours longest_sleep{1};

/// The least delay before a retry, so that a peer which fails at once cannot spin a worker.
inline constexpr milliseconds least_retry_delay{10};

/// A bursty output remembers this many runs of sends in a period. It may thus wait up to one such
/// fraction of a period longer than exact timestamps would demand.
inline constexpr std::size_t throttle_runs = 1024;

/// Timing a message adds some 50 ns to it. After each, a stage rests this long for every stage of
/// its worker, and at least as if it had timed so many. Timing then takes under 0.2% of a worker.
inline constexpr microseconds rest_after_timing{25};
inline constexpr std::size_t least_timed_messages = 256;

/// However long its rest, a route times one message in so many.
inline constexpr std::size_t timing_stride = 1024;

/// However long its rest, an output samples its latency once in so many messages. Otherwise the
/// burst that follows a stall could pass unseen.
inline constexpr std::size_t latency_stride = 256;

/// Events that may wait for the host's callback. Beyond that they are only counted.
inline constexpr std::size_t event_backlog = 16384;

}  // namespace segue::tuning
