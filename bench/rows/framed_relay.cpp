#include <array>
#include <memory>
#include <string>
#include <utility>

#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/disk.hpp"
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

/// Both contestants decrypt what an HAProxy of their own has encrypted, whose time is not counted.
struct SecureField {
  static constexpr std::size_t buffer_bytes = std::size_t{256} << 10;

  explicit SecureField(std::size_t bytes) : size(bytes) {}

  static std::string certify(const std::string& file) {
    const Server openssl({SEGUE_OPENSSL, "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                          "/CN=bench", "-keyout", file, "-out", file, "-config"},
                         "");
    std::ignore = openssl.output();
    return file;
  }

  /// Once the contestant listens, as HAProxy does not wait for that.
  static Server encrypt_for(std::uint16_t from, std::uint16_t to) {
    std::ignore = connect_to(to);
    return haproxy_relay(from, to, buffer_bytes, {.far = "ssl verify none"});
  }

  std::size_t size;
  Scratch scratch{scratch_place};
  std::string pem = certify(scratch.path() / "bench.pem");
  Descriptor listener = listen_on_free_port();
  Traffic::Shape mllp = stream(size, Framing::mllp(), Framing::mllp());

  std::array<std::uint16_t, 2> segue_ports{free_port(), free_port()};
  Relay segue{segue_ports[1],
              port_of(listener),
              {.input = text::join("ack = 'none'\ntls = { certificate = '", pem,
                                   "', private_key = '", pem, "' }"),
               .output = "ack = 'none'"}};
  Server segue_front = encrypt_for(segue_ports[0], segue_ports[1]);
  Traffic through_segue{mllp, segue_ports[0], listener, 1};

  std::array<std::uint16_t, 2> haproxy_ports{free_port(), free_port()};
  Server haproxy =
      haproxy_relay(haproxy_ports[1], port_of(listener), buffer_bytes, {.near = "ssl crt " + pem});
  Server haproxy_front = encrypt_for(haproxy_ports[0], haproxy_ports[1]);
  Traffic through_haproxy{mllp, haproxy_ports[0], listener, 1};

  Figures round() {
    const std::size_t messages = (std::size_t{160} << 20) / size;
    return {{"Segue", millions_a_cpu_second(through_segue, segue, messages)},
            {"HAProxy", millions_a_cpu_second(through_haproxy, haproxy, messages)}};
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
    enter(
        {.name = text::join("tls_relay/", size),
         .title =
             "millions of messages a CPU-second, from TLS to plain TCP; HAProxy passes them blind",
         .rounds = 11,
         .prepare = [size]() -> Round {
           return [field = std::make_shared<SecureField>(size)] { return field->round(); };
         },
         .targets = {at_least(1, "Segue", "HAProxy")}});
  }
}

}  // namespace segue::bench
