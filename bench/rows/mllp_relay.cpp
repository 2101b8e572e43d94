#include <memory>
#include <string>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/sockets.hpp"
#include "bench/support/traffic.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t senders = 64;

void measure(Figures& figures, const std::string& name, const Server& server, Traffic& traffic) {
  constexpr std::size_t messages = 50'000;
  const double cpu_before = server.cpu_seconds();
  figures[name + ", by the clock"] = traffic.run(messages).rate / 1e3;
  figures[name] = messages / (server.cpu_seconds() - cpu_before) / 1e3;
}

struct Field {
  Descriptor listener = listen_on_free_port();

  std::uint16_t segue_port = free_port();
  Relay segue{segue_port, port_of(listener), {.output = "window = 64"}};
  Traffic through_segue{{.senders = senders}, segue_port, listener, 1};

  std::uint16_t epoll_port = free_port();
  Relay segue_on_epoll{
      epoll_port, port_of(listener), {.engine = "io = 'epoll'", .output = "window = 64"}};
  Traffic through_epoll{{.senders = senders}, epoll_port, listener, 1};

  std::uint16_t haproxy_port = free_port();
  Server haproxy = haproxy_relay(haproxy_port, port_of(listener), std::size_t{16} << 10);
  Traffic through_haproxy{{.senders = senders}, haproxy_port, listener, senders};

  Figures round() {
    Figures figures;
    measure(figures, "Segue", segue, through_segue);
    measure(figures, "HAProxy", haproxy, through_haproxy);
    measure(figures, "Segue on epoll", segue_on_epoll, through_epoll);
    show_counters("Segue", segue);
    show_counters("Segue on epoll", segue_on_epoll);
    return figures;
  }
};

}  // namespace

void enter_mllp_relay() {
  enter({.name = "mllp_relay",
         .title =
             "thousands of 1 KiB messages a CPU-second from 64 senders that wait; HAProxy relays "
             "the receiver's acknowledgement blind, where Segue gives its own",
         .rounds = 11,
         .prepare = []() -> Round {
           return [field = std::make_shared<Field>()] { return field->round(); };
         },
         .targets = {at_least(1.5, "Segue", "HAProxy"), shown("Segue on epoll", "HAProxy")}});
}

}  // namespace segue::bench
