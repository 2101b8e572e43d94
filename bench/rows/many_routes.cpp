#include <random>
#include <string>
#include <utility>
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

constexpr std::size_t usual_routes = 1000;
constexpr std::size_t messages = 1'000'000;

/// One route sends each message to the target in its body. Each other has a filter and an outlet.
Topology make_site(std::size_t routes, std::vector<MessageId>& last_ids, std::size_t& in_order) {
  const Key seen("Seen");
  Topology topology;
  topology.inlet("In");
  topology.router_output("Dispatch");
  topology.route("Intake")
      .from("In")
      .filter([](Message& message) { message.set(destination, message.body()); })
      .to("Dispatch");
  for (std::size_t route = 0; route < routes; ++route) {
    const std::string name = std::to_string(route);
    topology.router_input("In/" + name, {.target = name});
    topology.outlet("Out/" + name, [&last = last_ids[route], &in_order](const Message& message) {
      if (std::exchange(last, message.id()) < message.id()) ++in_order;
    });
    topology.route(name)
        .from("In/" + name)
        .filter([seen](Message& message) { message.set(seen, "yes"); })
        .to("Out/" + name);
  }
  return topology;
}

void measure(Figures& figures, const std::string& name, std::size_t routes) {
  std::vector<std::string> targets;
  std::minstd_rand chance(routes);  // NOLINT(cert-msc*,*-seed): each round is to be the same
  while (targets.size() < messages) targets.push_back("@" + std::to_string(chance() % routes));
  std::vector<MessageId> last_ids(routes);
  std::size_t in_order = 0;

  Topology topology = make_site(routes, last_ids, in_order);
  Time start = now();
  Engine engine(std::move(topology), {.cpus = {far_core()}});
  figures[name + ", start, us a route"] =
      ns_between(start, now()) / 1e3 / static_cast<double>(routes);

  Producer producer = engine.producer("In");
  start = now();
  for (const std::string& target : targets) producer.send(target);
  require(engine.drain(60s) && in_order == messages, "messages were lost or reordered");
  figures[name + ", ns a message"] = ns_between(start, now()) / messages;
  show_counters(name, engine);

  topology = make_site(routes, last_ids, in_order);
  start = now();
  engine.reload(std::move(topology));
  figures[name + ", reload, us a route"] =
      ns_between(start, now()) / 1e3 / static_cast<double>(routes);
}

Figures round() {
  Figures figures;
  measure(figures, "1,000", usual_routes);
  measure(figures, "10,000", 10 * usual_routes);
  return figures;
}

}  // namespace

void enter_many_routes() {
  enter({.name = "many_routes",
         .title = "messages from a host thread, each through a router to one of that many routes, "
                  "at random",
         .rounds = 7,
         .prepare = [] { return round; },
         .targets = {at_most(2, "10,000, ns a message", "1,000, ns a message"),
                     at_most(2, "10,000, start, us a route", "1,000, start, us a route"),
                     at_most(2, "10,000, reload, us a route", "1,000, reload, us a route")}});
}

}  // namespace segue::bench
