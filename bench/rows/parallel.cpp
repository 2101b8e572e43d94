#include <cmath>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include <segue/javascript.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/preloaded.hpp"

namespace segue::bench {
namespace {

using namespace std::chrono_literals;

PreloadedRoute::Work numbered(std::function<std::unique_ptr<Filter>(RouteBuilder&)> filter) {
  return {std::move(filter), [](std::size_t number) { return std::to_string(number); },
          [](std::size_t number, const Message& arrived) {
            return arrived.body() == std::to_string(number);
          }};
}

PreloadedRoute::Work spinning(std::chrono::nanoseconds cost) {
  return numbered([cost](RouteBuilder& /*route*/) {
    return parallel([cost](Message& /*message*/) { spin_for(cost); });
  });
}

/// A script cannot read so fine a clock, so it does a number of steps.
PreloadedRoute::Work scripted(double steps) {
  return numbered([steps](RouteBuilder& route) {
    return javascript::filter(
        route, {text::join(R"(
      const next = output.append(input[0]);
      let hash = Number(next.text);
      for (let step = 0; step < )",
                           std::llround(steps),
                           R"(; ++step) hash = Math.imul(hash ^ (hash >>> 15), 40503) + step | 0;
      next.setProperty("Hash", hash);)")});
  });
}

/// `warm_ups` are for a script, which each worker compiles as it goes.
double thousands_a_second(const PreloadedRoute::Work& work, std::chrono::nanoseconds cost,
                          std::vector<int> cpus, int warm_ups = 0) {
  const auto messages = static_cast<std::size_t>(200ms / cost);
  PreloadedRoute route(work, std::move(cpus));
  for (; warm_ups > 0; --warm_ups) route.ns_a_message(messages);
  const double ns = route.ns_a_message(messages);
  if (route.engine().status().workers.size() > 1) show_counters("two workers", route.engine());
  return 1e6 / ns;
}

Round round_of(const PreloadedRoute::Work& work, std::chrono::nanoseconds cost, int warm_ups = 0) {
  return [=] {
    return Figures{
        {"one worker", thousands_a_second(work, cost, {far_core()}, warm_ups)},
        {"two workers", thousands_a_second(work, cost, {far_core(), near_core()}, warm_ups)}};
  };
}

Round script_round() {
  constexpr std::chrono::microseconds cost = 20us;
  double steps = 5000;
  for (int tries = 0; tries < 3; ++tries) {
    steps *= thousands_a_second(scripted(steps), cost, {far_core()}, 2) * cost.count() / 1000;
  }
  // Unlike a filter that watches the clock, it is slower on a CPU that the host shares out.
  return [work = scripted(steps), cost] {
    Figures figures = round_of(work, cost, 2)();
    auto far = std::async(std::launch::async,
                          [&] { return thousands_a_second(work, cost, {far_core()}, 2); });
    figures["two separate engines"] = thousands_a_second(work, cost, {near_core()}, 2) + far.get();
    return figures;
  };
}

}  // namespace

void enter_parallel() {
  for (const std::chrono::microseconds cost : {2us, 20us, 1000us}) {
    enter({.name = text::join("parallel/", cost.count()),
           .title = "thousands of messages a second through one ordered route, whose parallel "
                    "filter takes that many microseconds",
           .rounds = 7,
           .prepare = [cost] { return round_of(spinning(cost), cost); },
           .targets = {cost == 20us ? at_least(1.8, "two workers", "one worker")
                                    : shown("two workers", "one worker")}});
  }
  enter({.name = "parallel_script",
         .title = "the same, with a script that takes 20 microseconds",
         .rounds = 7,
         .prepare = script_round,
         .targets = {at_least(1.8, "two workers", "one worker"),
                     shown("two separate engines", "one worker")}});
}

}  // namespace segue::bench
