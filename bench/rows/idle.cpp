#include <thread>
#include <vector>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/sockets.hpp"

namespace segue::bench {
namespace {

using namespace std::chrono_literals;

Figures round() {
  const Descriptor listener = listen_on_free_port();
  const std::uint16_t port = free_port();
  const Time launch = now();
  const Relay segue(port, port_of(listener), {.has_journal = true});
  segue.wait_until_ready();
  const double ready_ms = ns_between(launch, now()) / 1e6;

  std::vector<Descriptor> connections;
  while (connections.size() < 100) connections.push_back(connect_to(port));
  std::this_thread::sleep_for(100ms);
  const double cpu_before = segue.cpu_seconds();
  const Time start = now();
  std::this_thread::sleep_for(2s);
  return {{"ready, ms", ready_ms},
          {"percent of a core",
           100 * (segue.cpu_seconds() - cpu_before) * 1e9 / ns_between(start, now())},
          {"resident, MB", segue.peak_megabytes()}};
}

}  // namespace

void enter_idle() {
  enter({.name = "idle",
         .title = "the program with default settings and 100 open connections",
         .rounds = 3,
         .prepare = [] { return round; },
         .targets = {at_most(0.5, "percent of a core"), at_most(50, "resident, MB"),
                     at_most(200, "ready, ms")}});
}

}  // namespace segue::bench
