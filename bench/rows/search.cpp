#include <format>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/traffic.hpp"

namespace segue::bench {
namespace {

using admin::Json;

constexpr std::size_t in_history = 1'000'000;
constexpr std::size_t window = 2000;
constexpr std::size_t searches = 200;

constexpr const char* tagging = R"(
  [[route.filter]]
  type = 'set-properties'
  set = { Order = { field = 'MSH-10' }, Site = { field = 'MSH-4' } }
)";

Json search(const Relay& relay, const Json& query) { return relay.ask("messages/search", query); }

/// Returns the seconds that it took.
double wait_for_index(const Relay& relay, Time start) {
  while (search(relay, {{"limit", 1}})["lag"]["bytes"] != 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return ns_between(start, now()) / 1e9;
}

void time_searches(Figures& figures, const std::string& name, const Relay& relay, std::size_t hits,
                   const std::function<Json()>& query) {
  std::vector<double> times;
  while (times.size() < searches) {
    const Json asked = query();
    const Time start = now();
    require(search(relay, asked)["messages"].size() == hits, "a search found the wrong messages");
    times.push_back(ns_between(start, now()) / 1e6);
  }
  figures[name + ", p50, ms"] = percentile(times, 0.5);
  figures[name + ", p99, ms"] = percentile(times, 0.99);
}

Figures round() {
  const Scratch data(scratch_place);
  const Descriptor listener = listen_on_free_port();
  const std::uint16_t port = free_port();
  RelaySettings settings{.has_journal = true,
                         .engine = "search_index = false",
                         .output = text::join("window = ", window),
                         .route = tagging,
                         .data_dir = data.path()};
  auto relay = std::make_unique<Relay>(port, port_of(listener), settings);
  Traffic({.step = {.window = window}}, port, listener, 1).run(in_history);
  relay.reset();

  settings.engine.clear();
  const Time start = now();
  relay = std::make_unique<Relay>(port, free_port(), settings);
  relay->wait_until_ready();
  Figures figures{
      {"catching up, thousands a second", in_history / wait_for_index(*relay, start) / 1e3}};
  figures["index, B a message"] =
      static_cast<double>(file_size(data.path() / "index" / "history.sqlite")) / in_history;

  // A control id ends in the message's number, as ten hexadecimal digits.
  const std::string last = search(*relay, {{"limit", 1}})["messages"][0]["properties"]["Order"][0];
  std::mt19937 chance{std::random_device()()};
  time_searches(figures, "one of them", *relay, 1, [&] {
    const auto order = std::format("{:.10}{:010X}", last, chance() % in_history);
    return Json{{"properties", {{"Order", {order}}}}};
  });
  time_searches(figures, "a page of all", *relay, 50,
                [] { return Json{{"properties", {{"Site", {"NORTH"}}}}}; });
  time_searches(figures, "none", *relay, 0,
                [] { return Json{{"properties", {{"Site", {"NORTH"}}}}, {"state", "failed"}}; });
  figures["peak resident, MB"] = relay->peak_megabytes();
  return figures;
}

}  // namespace

void enter_search() {
  enter({.name = "search",
         .title = "a million messages of 1 KiB are indexed, and searched by property over the API",
         .rounds = 1,
         .prepare = [] { return round; },
         .targets = {at_most(100, "one of them, p99, ms"), at_most(100, "a page of all, p99, ms"),
                     at_most(100, "none, p99, ms")}});
}

}  // namespace segue::bench
