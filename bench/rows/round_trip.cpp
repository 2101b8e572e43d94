#include <array>
#include <string>
#include <vector>

#include <segue/spsc_ring.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/payload.hpp"
#include "bench/support/routed_path.hpp"
#include "bench/support/zeromq.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t size = 64;
constexpr std::size_t slots = 1024;

/// `trip` sends a body and returns its first byte as that came back.
template <class Trip>
void measure(Figures& figures, const std::string& name, std::size_t trips, Trip trip) {
  Payloads payloads(size);
  std::vector<double> times_ns(trips);
  for (double& time_ns : times_ns) {
    const std::string_view body = payloads.next();
    const Time start = now();
    const char echo = trip(body);
    time_ns = ns_between(start, now());
    require(echo == body[0], "the wrong message came back");
  }
  figures[name + " p50"] = percentile(times_ns, 0.5);
  figures[name + " p99"] = percentile(times_ns, 0.99);
}

template <class T>
T spin_pop(SpscRing<T>& ring) {
  while (ring.available() == 0) {
  }
  const T item = ring.pop();
  ring.release();
  return item;
}

template <class T>
void spin_push(SpscRing<T>& ring, const T& item) {
  while (!ring.try_push(item)) {
  }
}

// The callback answers through a bare ring, as the floor does.
void segue_callback(Figures& figures, std::size_t trips) {
  SpscRing<std::size_t> back(slots);
  Engine engine = routed_path(Idle::spin, [&back](const Message& message) {
    spin_push<std::size_t>(back, static_cast<unsigned char>(message.body()[0]));
  });
  Producer producer = engine.producer("In");
  measure(figures, "Segue", trips, [&](std::string_view body) {
    producer.send(body);
    return static_cast<char>(spin_pop(back));
  });
  show_counters("Segue", engine);
}

void segue_consumer(Figures& figures, std::size_t trips) {
  Engine engine = routed_path(Idle::spin);
  Producer producer = engine.producer("In");
  Consumer consumer = engine.consumer("Out");
  measure(figures, "Segue to a consumer", trips, [&](std::string_view body) {
    producer.send(body);
    return consumer.receive().body()[0];
  });
}

void bare_rings(Figures& figures, std::size_t trips) {
  struct alignas(size) Body : std::array<char, size> {};
  SpscRing<Body> out(slots);
  SpscRing<std::size_t> back(slots);
  const std::jthread echo = on_far_core([&] {
    for (std::size_t trip = 0; trip < trips; ++trip) {
      spin_push<std::size_t>(back, static_cast<unsigned char>(spin_pop(out)[0]));
    }
  });
  measure(figures, "floor", trips, [&](std::string_view body) {
    Body copy{};
    body.copy(copy.data(), size);
    spin_push(out, copy);
    return static_cast<char>(spin_pop(back));
  });
}

void zeromq_polling(Figures& figures, std::size_t trips) {
  const ZeroMqPair pair;
  const std::jthread echo = on_far_core([&] {
    for (std::size_t trip = 0; trip < trips; ++trip) {
      ZeroMqPair::receive(pair.far(), ZMQ_DONTWAIT, [&](std::string_view body) {
        ZeroMqPair::send(pair.far(), body.substr(0, 1));
      });
    }
  });
  measure(figures, "ZeroMQ", trips, [&](std::string_view body) {
    char first = 0;
    ZeroMqPair::send(pair.near(), body);
    ZeroMqPair::receive(pair.near(), ZMQ_DONTWAIT,
                        [&first](std::string_view reply) { first = reply[0]; });
    return first;
  });
}

Figures round() {
  Figures figures;
  segue_callback(figures, 30'000);
  bare_rings(figures, 30'000);
  segue_consumer(figures, 30'000);
  zeromq_polling(figures, 3'000);
  return figures;
}

}  // namespace

void enter_round_trip() {
  enter({.name = "round_trip",
         .title = "nanoseconds there and back for one 64-byte message at a time, spinning",
         .rounds = 31,
         .prepare = [] { return round; },
         .targets = {at_most(1.5, "Segue p50", "floor p50"), at_most(2, "Segue p99", "floor p99"),
                     shown("Segue to a consumer p50", "floor p50"),
                     shown("ZeroMQ p50", "Segue p50")}});
}

}  // namespace segue::bench
