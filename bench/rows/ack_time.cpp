#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/traffic.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t messages = 1000;

double microseconds(const perf::Distribution& times_ns, double percent) {
  return static_cast<double>(times_ns.percentile(percent)) / 1e3;
}

/// Answers each message with as much as an acknowledgement has, and does nothing else.
void answer_all(const Descriptor& socket) {
  const std::string answer = "\x0B" + std::string(100, 'x') + "\x1C\r";
  std::array<char, 4096> buffer{};
  while (recv(socket.get(), buffer.data(), buffer.size(), 0) > 0) send_all(socket, answer);
}

double round_trip_us() {
  const Descriptor listener = listen_on_free_port();
  const std::jthread far_end = on_far_core([&listener] { answer_all(accept_one(listener)); });
  Traffic traffic({.sending = {.reply = load::Reply::any}, .far_end = {}}, port_of(listener),
                  listener, 0);
  return microseconds(traffic.run(messages).latency_ns, 50);
}

struct Field {
  Descriptor listener = listen_on_free_port();
  std::uint16_t port = free_port();
  Relay segue{port, port_of(listener), {.has_journal = true}};
  Traffic traffic{{}, port, listener, 1};
  BareFile cached{scratch_place, BareFile::Cache::used, journal::block_bytes, messages};
  BareFile direct{scratch_place, BareFile::Cache::bypassed, journal::block_bytes, messages};

  Figures round() {
    const perf::Distribution times = traffic.run(messages).answer_ns;
    show_counters("Segue", segue);
    Figures figures{{"Segue", microseconds(times, 50)},
                    {"Segue, p99", microseconds(times, 99)},
                    {"one flush", std::min(median_flush_ns(cached), median_flush_ns(direct)) / 1e3},
                    {"one round trip", round_trip_us()}};
    figures["floor"] = figures["one flush"] + figures["one round trip"];
    return figures;
  }
};

}  // namespace

void enter_ack_time() {
  enter(
      {.name = "ack_time",
       .title =
           "p50 microseconds to the acknowledgement on disk, for one sender that waits, while its "
           "messages are delivered too",
       .rounds = 21,
       .prepare = []() -> Round {
         return [field = std::make_shared<Field>()] { return field->round(); };
       },
       .targets = {at_most(1.25, "Segue", "floor")}});
}

}  // namespace segue::bench
