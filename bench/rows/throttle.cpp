#include <algorithm>
#include <string>
#include <thread>
#include <vector>

#include <segue/segue.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"

namespace segue::bench {
namespace {

using namespace std::chrono_literals;

/// Each release is due one gap after the one before.
void judge(Figures& figures, const std::string& name, const std::vector<Time>& releases,
           std::int64_t rate) {
  const double gap_ns = 1e9 / static_cast<double>(rate);
  std::vector<double> lateness_ns;
  for (std::size_t next = 1; next < releases.size(); ++next) {
    lateness_ns.push_back(ns_between(releases[next - 1], releases[next]) - gap_ns);
  }
  figures[name + " short gaps"] =
      static_cast<double>(std::ranges::count_if(lateness_ns, [](double late) { return late < 0; }));
  figures[name + " share of rate"] = gap_ns * static_cast<double>(lateness_ns.size()) /
                                     ns_between(releases.front(), releases.back());
  figures[name + " p99 lateness, ns"] = percentile(lateness_ns, 0.99);
}

std::vector<Time> through_segue(std::int64_t rate, std::size_t count, Idle idle) {
  std::vector<Time> releases(count);
  std::size_t released = 0;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&](const Message& /*message*/) { releases[released++] = now(); },
                  {.throttle = {.messages = rate, .behavior = ThrottleBehavior::linear}});
  topology.route("Relay").from("In").to("Out");
  Engine engine(std::move(topology), {.cpus = {far_core()}, .idle = idle});

  engine.stop("Out");
  Producer producer = engine.producer("In");
  for (std::size_t sent = 0; sent < count; ++sent) producer.send("tick");
  while (engine.status("Out").queued < count) std::this_thread::yield();
  engine.start("Out");
  std::this_thread::sleep_for(static_cast<std::int64_t>(count) * (1'030'000'000ns / rate));
  require(engine.drain(10s) && released == count, "messages were lost");
  return releases;
}

std::vector<Time> by_sleep_until(std::int64_t rate, std::size_t count) {
  std::vector<Time> releases{now()};
  while (releases.size() < count) {
    std::this_thread::sleep_until(releases.back() + (1'000'000'000ns / rate));
    releases.push_back(now());
  }
  return releases;
}

}  // namespace

void enter_throttle() {
  for (const std::int64_t rate : {1'000, 100'000}) {
    const auto round = [rate] {
      const std::size_t count = rate == 1'000 ? 500 : 20'000;
      Figures figures;
      judge(figures, "spinning", through_segue(rate, count, Idle::spin), rate);
      judge(figures, "adaptive", through_segue(rate, count, Idle::adaptive), rate);
      judge(figures, "sleep_until", by_sleep_until(rate, 200), rate);
      return figures;
    };
    enter({.name = text::join("throttle/", rate),
           .title = "a linear throttle at that many a second, timed in the outlet's callback",
           .rounds = 7,
           .prepare = [round] { return round; },
           .targets = {never("spinning short gaps"), never("adaptive short gaps"),
                       at_least(0.97, "spinning share of rate"),
                       at_least(0.97, "adaptive share of rate"),
                       at_most(1000, "spinning p99 lateness, ns")}});
  }
}

}  // namespace segue::bench
