#include <memory>
#include <string>
#include <utility>

#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/sockets.hpp"
#include "bench/support/traffic.hpp"

namespace segue::bench {
namespace {

/// NATS drops a subscriber that falls behind, so no contestant is given more than this at once.
constexpr std::size_t most_under_way_bytes = std::size_t{2} << 20;

// It spins, so that no contestant is charged for waking the load's core.
Traffic::Shape stream(std::size_t size, Framing sent, Framing received) {
  const std::size_t under_way = most_under_way_bytes / size;
  return {.message_bytes = size,
          .sending = {std::move(sent), load::Reply::none},
          .far_end = {{std::move(received), load::Reply::none}},
          .step = {.window = under_way, .backlog = under_way, .spins = true}};
}

double millions_a_cpu_second(Traffic& traffic, const Server& server, std::size_t messages) {
  const double cpu_before = server.cpu_seconds();
  traffic.run(messages);
  return static_cast<double>(messages) / (server.cpu_seconds() - cpu_before) / 1e6;
}

struct Field {
  explicit Field(std::size_t bytes) : size(bytes) {
    through_nats.target().add_sender(nats_client(nats_port, ""));
    through_nats.target().add_receiver(nats_client(nats_port, "SUB s 1\r\n"));
  }

  std::size_t size;
  Descriptor listener = listen_on_free_port();
  Traffic::Shape mllp = stream(size, Framing::mllp(), Framing::mllp());

  std::uint16_t prefix_port = free_port();
  Relay prefix_relay{prefix_port,
                     port_of(listener),
                     {.input = "framing = 'length-prefix'", .output = "framing = 'length-prefix'"}};
  Traffic through_prefix{stream(size, Framing::length_prefix(), Framing::length_prefix()),
                         prefix_port, listener, 1};

  std::uint16_t mllp_port = free_port();
  Relay mllp_relay{
      mllp_port, port_of(listener), {.input = "ack = 'none'", .output = "ack = 'none'"}};
  Traffic through_mllp{mllp, mllp_port, listener, 1};

  std::uint16_t haproxy_port = free_port();
  Server haproxy = haproxy_relay(haproxy_port, port_of(listener), std::size_t{256} << 10);
  Traffic through_haproxy{mllp, haproxy_port, listener, 1};

  std::uint16_t nats_port = free_port();
  Server nats = nats_server(nats_port);
  Traffic through_nats{stream(size, Framing::custom(text::join("PUB s ", size, "\r\n"), "\r\n"),
                              Framing::custom(text::join("MSG s 1 ", size, "\r\n"), "\r\n"))};

  Figures round() {
    const std::size_t messages = (std::size_t{160} << 20) / size;
    Figures figures{
        {"Segue, length prefix", millions_a_cpu_second(through_prefix, prefix_relay, messages)},
        {"Segue, MLLP", millions_a_cpu_second(through_mllp, mllp_relay, messages)},
        {"NATS", millions_a_cpu_second(through_nats, nats, messages / 2)},
        {"floor", millions_a_cpu_second(through_haproxy, haproxy, messages)}};
    show_counters("Segue, MLLP", mllp_relay);
    return figures;
  }
};

}  // namespace

void enter_framed_relay() {
  for (const std::size_t size : {200UL, 1024UL}) {
    enter(
        {.name = text::join("framed_relay/", size),
         .title = "millions of messages a CPU-second over TCP; the floor is HAProxy copying bytes",
         .rounds = 21,
         .prepare = [size]() -> Round {
           return [field = std::make_shared<Field>(size)] { return field->round(); };
         },
         .targets = {at_least(size == 200 ? 3 : 2, "Segue, length prefix", "NATS"),
                     at_least(size == 200 ? 3 : 2, "Segue, MLLP", "NATS"),
                     shown("Segue, MLLP", "floor")}});
  }
}

}  // namespace segue::bench
