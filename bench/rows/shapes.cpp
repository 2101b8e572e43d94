#include <array>
#include <atomic>
#include <cmath>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <segue/journal.hpp>
#include <segue/segue.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/disk.hpp"

namespace segue::bench {
namespace {

using namespace std::chrono_literals;

/// Of the work in each measurement, however it is shaped.
constexpr std::size_t units = 2'000'000;

template <class Work>
double ns_for_each(std::size_t count, Engine& engine, Work work) {
  const Time start = now();
  work();
  require(engine.drain(60s), "the messages did not all pass");
  return ns_between(start, now()) / static_cast<double>(count);
}

void send_many(Engine& engine, std::size_t messages) {
  Producer producer = engine.producer("In");
  for (; messages > 0; --messages) producer.send("a body of no great length");
}

/// One filter sets them all, the next changes each, and the outlet reads each.
double many_properties(std::size_t count) {
  std::vector<Key> keys;
  while (keys.size() < count) keys.emplace_back("Property " + std::to_string(keys.size()));
  const auto set_all = [&keys](std::string_view value) {
    return [&keys, value](Message& message) {
      for (const Key key : keys) message.set(key, value);
    };
  };
  std::size_t right = 0;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&](const Message& message) {
    for (const Key key : keys) right += message.get(key) == "the second" ? 1 : 0;
  });
  topology.route("Main")
      .from("In")
      .filter(set_all("first"))
      .filter(set_all("the second"))
      .to("Out");
  Engine engine(std::move(topology), {.cpus = {far_core()}});
  const double ns = ns_for_each(units / 10, engine, [&] { send_many(engine, units / 10 / count); });
  require(right == units / 10, "properties were lost");
  return ns;
}

double wide_fan_out(std::size_t outputs) {
  std::size_t copies = 0;
  Topology topology;
  topology.inlet("In");
  RouteBuilder route = topology.route("Main").from("In");
  for (std::size_t output = 0; output < outputs; ++output) {
    topology.outlet(std::to_string(output), [&copies](const Message& /*message*/) { ++copies; });
    route.to(std::to_string(output));
  }
  Engine engine(std::move(topology), {.cpus = {far_core()}});
  const double ns = ns_for_each(units, engine, [&] { send_many(engine, units / outputs); });
  require(copies == units, "copies were lost");
  return ns;
}

Topology straight_through(std::size_t& bytes) {
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [&bytes](const Message& message) { bytes += message.body().size(); });
  topology.route("Main").from("In").to("Out");
  return topology;
}

/// They all share the one CPU that the worker does not have.
double many_producers(std::size_t threads) {
  std::size_t bytes = 0;
  Engine engine(straight_through(bytes), {.cpus = {far_core()}});
  const double ns = ns_for_each(units, engine, [&] {
    std::vector<std::jthread> producers;
    while (producers.size() < threads)
      producers.emplace_back(send_many, std::ref(engine), units / threads);
  });
  require(engine.status("Out").traffic.messages == units, "messages were lost");
  return ns;
}

/// For each KiB, with sizes spread evenly over the powers of two up to the largest.
double mixed_sizes(std::size_t largest) {
  const std::string stock(largest, 'x');
  std::minstd_rand chance(largest);  // NOLINT(cert-msc*,*-seed): each round is to be the same
  std::uniform_real_distribution<double> power(4, std::log2(static_cast<double>(largest)));
  std::vector<std::size_t> sizes;
  std::size_t total = 0;
  while (total < units * 512)
    total += sizes.emplace_back(static_cast<std::size_t>(std::exp2(power(chance))));
  std::size_t bytes = 0;
  Engine engine(straight_through(bytes), {.cpus = {far_core()}});
  Producer producer = engine.producer("In");
  const double ns = ns_for_each(total / 1024, engine, [&] {
    for (const std::size_t size : sizes) producer.send(std::string_view(stock).substr(0, size));
  });
  require(bytes == total, "bytes were lost");
  return ns;
}

double bulk_reprocess(std::size_t errors) {
  const Scratch data(scratch_place);
  std::atomic<bool> is_mended = false;
  Topology topology;
  topology.inlet("In");
  topology.outlet("Out", [](const Message& /*message*/) {});
  topology.route("Main").from("In").to("Out").filter(
      [&is_mended](const Message& /*message*/, FilterContext& context) {
        if (!is_mended) context.fail("not yet");
      });
  Engine engine(std::move(topology), {.store = journal::store(data.path()), .cpus = {far_core()}});
  ns_for_each(errors, engine, [&] { send_many(engine, errors); });
  is_mended = true;
  const double ns = ns_for_each(errors, engine, [&] { engine.errors().resume({}); });
  require(engine.status("Out").traffic.messages == errors, "messages were lost");
  return ns;
}

struct Shape {
  const char* name;
  double (*measure)(std::size_t size);
  std::size_t usual;

  [[nodiscard]] std::string at(std::size_t size) const {
    return std::string(name) + ": " + std::to_string(size);
  }
};

constexpr std::array shapes{
    Shape{"properties", many_properties, 20}, Shape{"outputs", wide_fan_out, 100},
    Shape{"producers", many_producers, 10}, Shape{"largest size", mixed_sizes, 400'000},
    Shape{"errors", bulk_reprocess, 10'000}};

Figures round() {
  Figures figures;
  for (const Shape& shape : shapes) {
    for (const std::size_t size : {shape.usual, 10 * shape.usual})
      figures[shape.at(size)] = shape.measure(size);
  }
  return figures;
}

}  // namespace

void enter_shapes() {
  std::vector<Target> targets;
  targets.reserve(shapes.size());
  for (const Shape& shape : shapes)
    targets.push_back(at_most(2, shape.at(10 * shape.usual), shape.at(shape.usual)));
  enter({.name = "shapes",
         .title = "nanoseconds for each property, copy, message, KiB or reprocessed error",
         .rounds = 5,
         .prepare = [] { return round; },
         .targets = std::move(targets)});
}

}  // namespace segue::bench
