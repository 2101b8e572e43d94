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

/// One item a call on both sides. Items count from 1, as atomic_queue keeps 0 for an empty slot.
template <class Push, class Pop>
double pass(std::uint64_t count, Push push, Pop pop) {
  bool in_order = false;
  std::jthread consumer = on_far_core([&in_order, count, pop] {
    std::uint64_t damage = 0;
    for (std::uint64_t item = 1; item <= count; ++item) damage |= pop() ^ item;
    in_order = damage == 0;
  });
  const Time start = now();
  for (std::uint64_t item = 1; item <= count; ++item) push(item);
  consumer.join();
  require(in_order, "items were lost or reordered");
  return millions_a_second(count, start);
}

template <class Try>
void spin_until(Try attempt) {
  while (!attempt()) detail::spin_hint();
}

double segue_ring(std::uint64_t count) {
  SpscRing<std::uint64_t> ring(slots);
  return pass(
      count, [&ring](std::uint64_t item) { spin_until([&] { return ring.try_push(item); }); },
      [&ring] {
        std::optional<std::uint64_t> item;
        spin_until([&] { return (item = ring.try_pop()).has_value(); });
        return item.value_or(0);
      });
}

double atomic_queue_ring(std::uint64_t count) {
  // In its single-producer, single-consumer form, with the options of its own benchmark.
  using Ring = atomic_queue::AtomicQueue<std::uint64_t, slots, 0, false, false, false, true>;
  const auto owner = std::make_unique<Ring>();
  return pass(count, [ring = owner.get()](std::uint64_t item) { ring->push(item); },
              [ring = owner.get()] { return ring->pop(); });
}

double boost_ring(std::uint64_t count) {
  using Ring = boost::lockfree::spsc_queue<std::uint64_t, boost::lockfree::capacity<slots - 1>>;
  const auto owner = std::make_unique<Ring>();
  return pass(
      count, [ring = owner.get()](std::uint64_t item) { spin_until([&] { return ring->push(item); }); },
      [ring = owner.get()] {
        std::uint64_t item = 0;
        spin_until([&] { return ring->pop(item); });
        return item;
      });
}

double reader_writer_queue(std::uint64_t count) {
  moodycamel::ReaderWriterQueue<std::uint64_t, slots> ring(slots - 1);
  return pass(
      count, [&ring](std::uint64_t item) { spin_until([&] { return ring.try_enqueue(item); }); },
      [&ring] {
        std::uint64_t item = 0;
        spin_until([&] { return ring.try_dequeue(item); });
        return item;
      });
}

Figures round() {
  constexpr std::uint64_t count = 10'000'000;
  Figures figures{{"atomic_queue", atomic_queue_ring(count)},
                  {"Boost", boost_ring(count / 2)},
                  {"ReaderWriterQueue", reader_writer_queue(count / 2)}};
  const double fastest = std::ranges::max(figures | std::views::values);
  figures["fastest peer"] = fastest;
  figures["Segue"] = segue_ring(count);
  return figures;
}

}  // namespace

void enter_ring() {
  enter({.name = "ring",
         .title = "millions of 8-byte items a second through a bare ring, one a call",
         .rounds = 21,
         .prepare = [] { return round; },
         .targets = {at_least(0.9, "Segue", "fastest peer")}});
}

}  // namespace segue::bench
