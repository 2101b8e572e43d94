#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <segue/perf/counter.hpp>

/// Each group is written once and used twice: over `Counter` where a worker counts, and over plain
/// integers in a snapshot. Its `fields` name the members, for whatever adds or prints them all.
///
/// Only a counter's one writer may count. Any thread may add counters into a snapshot.
namespace segue::perf {

template <class Member>
struct Field {
  const char* name;
  Member member;
};
template <class Member>
Field(const char*, Member) -> Field<Member>;

/// What an input admitted, a route took in, or an output delivered.
template <class Number = std::uint64_t>
struct Traffic {
  Number messages{};
  Number bytes{};

  static constexpr auto fields() {
    return std::array{Field{"messages", &Traffic::messages}, Field{"bytes", &Traffic::bytes}};
  }
};

/// What a route or point did besides passing messages on.
template <class Number = std::uint64_t>
struct Incidents {
  Number failed{};          ///< Messages sent to the error queue.
  Number held{};            ///< Messages sent to the hold queue.
  Number dropped{};         ///< By a filter, or refused by an input and not kept.
  Number retried{};         ///< Messages that an output took back to send again.
  Number throttle_waits{};  ///< Times that the throttle held a message back.
  Number budget_waits{};    ///< Times that the memory budget paused an input.
  Number crossed{};         ///< Messages that came from another worker.

  static constexpr auto fields() {
    return std::array{Field{"failed", &Incidents::failed},
                      Field{"held", &Incidents::held},
                      Field{"dropped", &Incidents::dropped},
                      Field{"retried", &Incidents::retried},
                      Field{"throttle_waits", &Incidents::throttle_waits},
                      Field{"budget_waits", &Incidents::budget_waits},
                      Field{"crossed", &Incidents::crossed}};
  }
};

/// The connections of a point.
template <class Number = std::uint64_t>
struct Wire {
  Number connections{};    ///< Open now.
  Number pending_bytes{};  ///< Received and not yet admitted, unfinished frames included.
  Number skipped_bytes{};  ///< Filler and noise between frames.
  Number broken_frames{};  ///< Begun and never finished, or over the limit.

  static constexpr auto fields() {
    return std::array{
        Field{"connections", &Wire::connections}, Field{"pending_bytes", &Wire::pending_bytes},
        Field{"skipped_bytes", &Wire::skipped_bytes}, Field{"broken_frames", &Wire::broken_frames}};
  }
};

/// Of a filter or a callback. A clock costs more than most of them, so only some calls are timed.
template <class Number = std::uint64_t>
struct Calls {
  Number calls{};
  Number timed_calls{};
  Number timed_ns{};

  static constexpr auto fields() {
    return std::array{Field{"calls", &Calls::calls}, Field{"timed_calls", &Calls::timed_calls},
                      Field{"timed_ns", &Calls::timed_ns}};
  }
};

/// Of a worker.
template <class Number = std::uint64_t>
struct Work {
  Number messages{};    ///< Taken in, from its inputs or from other workers.
  Number busy_polls{};  ///< Polls that found something to do.
  Number busy_ns{};     ///< The time that those took.
  Number sleeps{};
  Number wakes{};         ///< Sleeps that another thread ended.
  Number system_calls{};  ///< To send, receive, sleep and wake.
  Number crossings{};     ///< Messages handed to another worker.
  Number ring_full{};     ///< Those of them that had to wait for room in the ring.

  static constexpr auto fields() {
    return std::array{
        Field{"messages", &Work::messages},   Field{"busy_polls", &Work::busy_polls},
        Field{"busy_ns", &Work::busy_ns},     Field{"sleeps", &Work::sleeps},
        Field{"wakes", &Work::wakes},         Field{"system_calls", &Work::system_calls},
        Field{"crossings", &Work::crossings}, Field{"ring_full", &Work::ring_full}};
  }
};

inline void count(Traffic<Counter>& traffic, std::uint64_t messages, std::uint64_t bytes) noexcept {
  traffic.messages.add(messages);
  traffic.bytes.add(bytes);
}

/// Adds what a worker has counted to a snapshot.
template <template <class> class Group>
void operator+=(Group<std::uint64_t>& sum, const Group<Counter>& live) noexcept {
  constexpr auto sums = Group<std::uint64_t>::fields();
  constexpr auto counters = Group<Counter>::fields();
  static_assert(sizeof sum == sums.size() * sizeof(std::uint64_t), "a member has no field");
  for (std::size_t index = 0; index < sums.size(); ++index) {
    sum.*sums[index].member += (live.*counters[index].member).value();
  }
}

}  // namespace segue::perf
