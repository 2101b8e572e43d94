#include <future>
#include <string>
#include <thread>
#include <vector>

#include <segue/segue.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/counters.hpp"

namespace segue::bench {
namespace {

using namespace std::chrono_literals;

double thousands_a_second(std::chrono::nanoseconds cost, std::vector<int> cpus) {
  const auto messages = static_cast<std::size_t>(200ms / cost);
  std::size_t in_order = 0;
  std::promise<Time> end;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&](const Message& message) {
    if (message.body() != std::to_string(in_order)) return;
    if (++in_order == messages) end.set_value(now());
  });
  topology.route("Main")
      .from("In")
      .filter(parallel([cost](Message& /*message*/) { spin_for(cost); }))
      .to("Out")
      .declaration()
      .startup = Startup::manual;
  Engine engine(std::move(topology), {.cpus = std::move(cpus)});

  Producer producer = engine.producer("In");
  for (std::size_t sent = 0; sent < messages; ++sent) producer.send(std::to_string(sent));
  while (engine.status("Main").queued < messages) std::this_thread::yield();
  std::future<Time> ended = end.get_future();
  const Time start = now();
  engine.start("Main");
  require(ended.wait_for(10s) == std::future_status::ready, "messages were lost or reordered");
  if (engine.status().workers.size() > 1) show_counters("two workers", engine);
  return 1e6 * static_cast<double>(messages) / ns_between(start, ended.get());
}

}  // namespace

void enter_parallel() {
  for (const std::chrono::microseconds cost : {2us, 20us, 1000us}) {
    const auto round = [cost] {
      return Figures{{"one worker", thousands_a_second(cost, {far_core()})},
                     {"two workers", thousands_a_second(cost, {far_core(), near_core()})}};
    };
    enter({.name = text::join("parallel/", cost.count()),
           .title = "thousands of messages a second through one ordered route, whose parallel "
                    "filter takes that many microseconds",
           .rounds = 7,
           .prepare = [round] { return round; },
           .targets = {cost == 20us ? at_least(1.8, "two workers", "one worker")
                                    : shown("two workers", "one worker")}});
  }
}

}  // namespace segue::bench
