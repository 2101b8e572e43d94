#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <segue/segue.hpp>
#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "tests/support/counting_memory.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t more_hops = 40;
constexpr std::size_t burst = 100;

/// Chains of routes, in each of which a filter sets the destination and a router sends it there.
/// Messages take the chains in turn, so with many, every hop meets a route that has left the cache.
class Chains {
 public:
  Chains(std::size_t chains, std::size_t length, std::size_t size)
      : engine_(topology(chains, length), {.threads = Threads::none, .memory = &memory_}),
        producer_(engine_.producer("In")) {
    producer_.send(std::string(size, 'x'));
    engine_.drain(std::chrono::seconds(10));
  }

  /// Every message shares the body of the first, so that making 1 MiB is not part of the time.
  double ns_a_message() {
    constexpr std::size_t messages = 200 * burst;
    const std::size_t allocations_before = memory_.allocations();
    delivered_ = 0;
    const Time start = now();
    for (std::size_t sent = 0; sent < messages; sent += burst) send_burst();
    const double time_ns = ns_between(start, now());
    require(delivered_ == messages, "messages were lost");
    allocations_ = memory_.allocations() - allocations_before;
    return time_ns / messages;
  }

  [[nodiscard]] std::size_t allocations_and_copies() const { return allocations_ + copies_; }

 private:
  // The burst gathers at the first route, so that it is the same whatever the messages' size.
  void send_burst() {
    engine_.stop("Entry");
    for (std::size_t sent = 0; sent < burst; ++sent) {
      producer_.send(first_);
      engine_.poll();
    }
    engine_.start("Entry");
    while (engine_.poll() > 0) {
    }
  }

  Topology topology(std::size_t chains, std::size_t length) {
    std::vector<std::size_t> order(chains * length);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(1));  // NOLINT(cert-msc*): the same in every run
    const auto target = [](std::size_t place) { return text::join("hop-", place); };

    Topology built;
    built.inlet("In", {.memory_budget = std::size_t{1} << 40});
    built.router_output("Dispatch");
    built.outlet("Out", [this](Message message) {
      ++delivered_;
      if (!first_) first_ = message.copy();
      copies_ += message.body().data() == first_.body().data() ? 0U : 1U;
    });
    std::vector<std::string> heads;
    for (std::size_t chain = 0; chain < chains; ++chain) heads.push_back("@" + target(chain * length));
    built.route("Entry")
        .from("In")
        .filter([heads, next = std::size_t{0}](Message& message) mutable {
          message.set(destination, heads[next++ % heads.size()]);
        })
        .to("Dispatch");
    for (const std::size_t place : order) {
      built.router_input(target(place), {.target = target(place)});
      RouteBuilder route = built.route(target(place)).from(target(place));
      if ((place + 1) % length == 0) {
        route.to("Out");
      } else {
        route.filter([next = "@" + target(place + 1)](Message& message) { message.set(destination, next); })
            .to("Dispatch");
      }
    }
    return built;
  }

  test::CountingMemory memory_;
  Message first_;
  std::size_t delivered_ = 0;
  std::size_t allocations_ = 0;
  std::size_t copies_ = 0;
  Engine engine_;
  Producer producer_;
};

/// The cost of a hop is the difference between a short path and a long one.
struct Paths {
  Paths(std::size_t chains, std::size_t size) : short_path(chains, 1, size), long_path(chains, 1 + more_hops, size) {}

  double hop_ns() { return (long_path.ns_a_message() - short_path.ns_a_message()) / more_hops; }

  Chains short_path;
  Chains long_path;
};

double clock_reading_ns() {
  constexpr int readings = 500'000;
  const Time start = now();
  for (int reading = 0; reading < readings; ++reading) benchmark::DoNotOptimize(now());
  return ns_between(start, now()) / readings;
}

Round prepare() {
  const auto small = std::make_shared<Paths>(1, 64);
  const auto large = std::make_shared<Paths>(1, 1U << 20U);
  const auto many = std::make_shared<Paths>(250, 64);
  return [=]() -> Figures {
    Figures figures{{"hop", small->hop_ns()},
                    {"steady_clock::now()", clock_reading_ns()},
                    {"hop at 1 MiB", large->hop_ns()},
                    {"hop among 10,000 destinations", many->hop_ns()}};
    for (const auto& paths : {small, large, many}) {
      figures["allocations and copies"] += static_cast<double>(paths->long_path.allocations_and_copies());
    }
    return figures;
  };
}

}  // namespace

void enter_router_hop() {
  enter({.name = "router_hop",
         .title = "nanoseconds for one more route whose filter sets the destination, and its router",
         .rounds = 21,
         .prepare = prepare,
         .targets = {at_most(1, "hop", "steady_clock::now()"), at_most(1.1, "hop at 1 MiB", "hop"),
                     at_most(2, "hop among 10,000 destinations", "hop"), never("allocations and copies")}});
}

}  // namespace segue::bench
