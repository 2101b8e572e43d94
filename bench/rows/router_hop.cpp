#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>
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

constexpr std::size_t burst = 100;
constexpr std::ptrdiff_t hops_a_message = 10'000;

/// A burst either travels as one, or has each of its messages at a different route.
enum class Spacing : std::uint8_t { together, scattered };

/// Routes in a circle. In each, a filter names the next in the destination property, and a router
/// sends the message there. Every route is visited, in an order unrelated to its place in memory.
class Circle {
 public:
  Circle(std::size_t routes, Spacing spacing, std::size_t size)
      : engine_(topology(routes, spacing),
                {.threads = Threads::none, .max_router_sends = 1'000'000, .memory = &memory_}),
        producer_(engine_.producer("In")),
        body_(size, 'x') {}

  double hop_ns() {
    engine_.stop("Entry");  // The burst gathers here, so that making it is not part of the time.
    addresses_ = 0;
    for (std::size_t sent = 0; sent < burst; ++sent) {
      Claim claim = producer_.claim(body_.size());
      body_.copy(claim.bytes().data(), body_.size());
      addresses_ += reinterpret_cast<std::uintptr_t>(claim.bytes().data());
      producer_.commit(claim);
      engine_.poll();
    }
    hops_left_ = burst * hops_a_message;
    engine_.start("Entry");
    while (hops_left_ > std::ptrdiff_t{burst} * (hops_a_message - 10)) engine_.poll();

    const std::size_t allocations_before = memory_.allocations();
    const auto hops = static_cast<double>(hops_left_);
    const Time start = now();
    while (hops_left_ > 0) engine_.poll();
    const double time_ns = ns_between(start, now());
    allocations_ = memory_.allocations() - allocations_before;
    require(engine_.drain(std::chrono::seconds(10)) && addresses_ == 0,
            "a message was lost, or its body copied");
    return time_ns / hops;
  }

  [[nodiscard]] std::size_t allocations() const { return allocations_; }

 private:
  Topology topology(std::size_t routes, Spacing spacing) {
    const auto name = [routes](std::size_t place) {
      return text::join("hop-", 10'000 + (place % routes));
    };
    Topology built;
    built.inlet("In", {.memory_budget = std::size_t{1} << 30});
    built.router_output("Dispatch");
    built.router_input("Exit");
    built.outlet("Out", [this](const Message& message) {
      addresses_ -= reinterpret_cast<std::uintptr_t>(message.body().data());
    });
    built.route("Exit").from("Exit").to("Out");

    std::vector<std::string> starts;
    starts.reserve(burst);
    for (std::size_t place = 0; place < burst; ++place) {
      starts.push_back("@" + name(spacing == Spacing::together ? 0 : place * routes / burst));
    }
    built.route("Entry")
        .from("In")
        .filter([starts, next = std::size_t{0}](Message& message) mutable {
          message.set(destination, starts[next++ % burst]);
        })
        .to("Dispatch");

    std::vector<std::size_t> order(routes);
    std::ranges::iota(order, 0);
    std::ranges::shuffle(order,
                         std::mt19937(1));  // NOLINT(cert-msc*,*-seed): the same in every run
    for (const std::size_t place : order) {
      built.router_input(name(place), {.target = name(place)});
      built.route(name(place))
          .from(name(place))
          .filter([this, next = "@" + name(place + 1)](Message& message) {
            message.set(destination, --hops_left_ >= 0 ? std::string_view(next) : "Exit");
          })
          .to("Dispatch");
    }
    return built;
  }

  test::CountingMemory memory_;
  std::ptrdiff_t hops_left_ = 0;
  std::uintptr_t addresses_ = 0;  // The sum of those sent, less those delivered.
  std::size_t allocations_ = 0;
  Engine engine_;
  Producer producer_;
  std::string body_;
};

double clock_reading_ns() {
  constexpr int readings = 500'000;
  const Time start = now();
  for (int reading = 0; reading < readings; ++reading) benchmark::DoNotOptimize(now());
  return ns_between(start, now()) / readings;
}

Round prepare() {
  using enum Spacing;
  const std::vector<std::pair<std::string, std::shared_ptr<Circle>>> circles{
      {"hop", std::make_shared<Circle>(100, together, 64)},
      {"hop at 1 MiB", std::make_shared<Circle>(100, together, 1U << 20U)},
      {"hop among 10,000", std::make_shared<Circle>(10'000, together, 64)},
      {"scattered hop among 10,000", std::make_shared<Circle>(10'000, scattered, 64)}};
  return [circles] {
    Figures figures{{"steady_clock::now()", clock_reading_ns()}};
    for (const auto& [name, circle] : circles) {
      figures[name] = circle->hop_ns();
      figures["allocations"] += static_cast<double>(circle->allocations());
    }
    return figures;
  };
}

}  // namespace

void enter_router_hop() {
  enter({.name = "router_hop",
         .title =
             "nanoseconds for a route whose filter sets the destination, and its router, among "
             "100 destinations or 10,000",
         .rounds = 21,
         .prepare = prepare,
         .targets = {at_most(1, "hop", "steady_clock::now()"), at_most(1.1, "hop at 1 MiB", "hop"),
                     at_most(2, "hop among 10,000", "hop"), never("allocations"),
                     shown("scattered hop among 10,000", "hop")}});
}

}  // namespace segue::bench
