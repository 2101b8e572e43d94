#include <atomic_queue/atomic_queue.h>
#include <readerwriterqueue.h>

#include <algorithm>
#include <boost/lockfree/spsc_queue.hpp>
#include <cstdint>
#include <memory>
#include <ranges>

#include <segue/spsc_ring.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"

namespace segue::bench {
namespace {

constexpr unsigned slots = 65536;

/// Checks items, which count from 1 because atomic_queue keeps 0 for an empty slot.
struct Tally {
  void operator()(std::uint64_t item) noexcept { damage |= item ^ ++count; }
  std::uint64_t count = 0;
  std::uint64_t damage = 0;
};

/// The producer publishes every item. The consumer takes what is there, and if that was little,
/// lets more gather.
template <class Push, class Drain>
double pass(std::uint64_t count, Push push, Drain drain) {
  bool in_order = false;
  std::jthread consumer = on_far_core([&in_order, count, drain] {
    Tally tally;
    while (tally.count < count) {
      const std::uint64_t before = tally.count;
      drain(tally);
      if (tally.count - before >= slots / 16) continue;
      for (const Time until = now() + std::chrono::microseconds(4); now() < until;) {
        detail::spin_hint();
      }
    }
    in_order = tally.damage == 0;
  });
  const Time start = now();
  for (std::uint64_t item = 1; item <= count; ++item) {
    while (!push(item)) detail::spin_hint();
  }
  consumer.join();
  require(in_order, "items were lost or reordered");
  return millions_a_second(count, start);
}

double segue_ring(std::uint64_t count) {
  SpscRing<std::uint64_t> ring(slots);
  return pass(
      count, [&ring](std::uint64_t item) { return ring.try_push(item); },
      [&ring](Tally& tally) {
        for (std::size_t left = ring.available(); left > 0; --left) tally(ring.pop());
        ring.release();
      });
}

enum class Pace : std::uint8_t { chase, gather };

// In its single-producer, single-consumer form, with the options of its own benchmark. Its blocking
// calls are its fastest, as they never read the other side's index.
double atomic_queue_ring(std::uint64_t count, Pace pace) {
  using Ring = atomic_queue::AtomicQueue<std::uint64_t, slots, 0, false, false, false, true>;
  const auto owner = std::make_unique<Ring>();
  return pass(
      count,
      [ring = owner.get()](std::uint64_t item) {
        ring->push(item);
        return true;
      },
      [ring = owner.get(), count, pace](Tally& tally) {
        std::uint64_t left = pace == Pace::chase ? count : ring->was_size();
        for (; left > 0; --left) tally(ring->pop());
      });
}

double boost_ring(std::uint64_t count) {
  using Ring = boost::lockfree::spsc_queue<std::uint64_t, boost::lockfree::capacity<slots - 1>>;
  const auto owner = std::make_unique<Ring>();
  return pass(
      count, [ring = owner.get()](std::uint64_t item) { return ring->push(item); },
      [ring = owner.get()](Tally& tally) { ring->consume_all(tally); });
}

double reader_writer_queue(std::uint64_t count) {
  moodycamel::ReaderWriterQueue<std::uint64_t, slots> ring(slots - 1);
  return pass(
      count, [&ring](std::uint64_t item) { return ring.try_enqueue(item); },
      [&ring](Tally& tally) {
        std::uint64_t item = 0;
        for (std::size_t left = ring.size_approx(); left > 0 && ring.try_dequeue(item); --left) {
          tally(item);
        }
      });
}

Figures round() {
  constexpr std::uint64_t count = 10'000'000;
  Figures figures{{"atomic_queue", std::max(atomic_queue_ring(count, Pace::chase),
                                            atomic_queue_ring(count, Pace::gather))},
                  {"Boost", boost_ring(count)},
                  {"ReaderWriterQueue", reader_writer_queue(count)}};
  const double fastest = std::ranges::max(figures | std::views::values);
  figures["fastest peer"] = fastest;
  figures["Segue"] = segue_ring(count);
  return figures;
}

}  // namespace

void enter_ring() {
  enter({.name = "ring",
         .title = "millions of 8-byte items a second through a bare ring, published one by one",
         .rounds = 21,
         .prepare = [] { return round; },
         .targets = {at_least(0.9, "Segue", "fastest peer")}});
}

}  // namespace segue::bench
