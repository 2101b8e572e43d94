#include <algorithm>
#include <string>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/traffic.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t usual_backlog = 1'000'000;

/// Fills a backlog for an output that is down, kills the engine, and drains it with another.
void measure(Figures& figures, const std::string& name, std::size_t messages) {
  const Scratch data(scratch_place);
  const RelaySettings settings{
      .has_journal = true, .output = "window = 4000", .data_dir = data.path()};
  const Descriptor listener = listen_on_free_port();
  const std::uint16_t port = free_port();
  Traffic traffic({.message_bytes = 256, .step = {.window = 4000, .backlog = std::nullopt}});
  double peak = 0;
  {
    const Relay first(port, free_port(), settings);
    traffic.target().add_sender(connect_to(port));
    figures[name + ", in, ns each"] = 1e9 / traffic.run(messages).rate;
    peak = first.peak_megabytes();
    show_counters(name + ", in", first);
  }
  traffic.target().hang_up();

  const Time start = now();
  const Relay second(port, port_of(listener), settings);
  second.wait_until_ready();
  traffic.target().add_receiver(accept_one(listener));
  figures[name + ", restart, s"] = ns_between(start, now()) / 1e9;
  traffic.step().backlog = messages;
  figures[name + ", out, ns each"] = 1e9 / traffic.run(0).rate;
  figures[name + ", peak resident, MB"] = std::max(peak, second.peak_megabytes());
}

Figures round() {
  Figures figures;
  measure(figures, "1 M", usual_backlog);
  measure(figures, "10 M", 10 * usual_backlog);
  return figures;
}

}  // namespace

void enter_backlog() {
  enter(
      {.name = "backlog",
       .title = "256 B messages for an output that is down, then kill -9, a restart, and delivery",
       .rounds = 1,
       .prepare = [] { return round; },
       .targets = {at_most(2, "10 M, in, ns each", "1 M, in, ns each"),
                   at_most(2, "10 M, out, ns each", "1 M, out, ns each"),
                   at_most(256, "10 M, peak resident, MB"), at_most(5, "10 M, restart, s")}});
}

}  // namespace segue::bench
