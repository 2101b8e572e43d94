#include "bench/support/counters.hpp"

#include <segue/text.hpp>

#include "bench/support/contest.hpp"
#include "tools/admin/status.hpp"
#include "tools/figures.hpp"
#include "tools/watch/screen.hpp"

namespace segue::bench {
namespace {

using admin::Json;

void show(const std::string& contestant, const Json& status) {
  double messages = 0;
  for (const Json& point : status["points"]) messages += point["admitted"].get<double>();
  for (const Json& worker : status["workers"]) {
    std::string line = "busy " + figures::time(worker["busy_ns"].get<double>() / messages);
    const auto add = [&](const std::string& name, double total) {
      line += text::join(", ", name, " ", figures::amount(total / messages));
    };
    for (const char* name : {"busy_polls", "system_calls", "sleeps", "crossings"}) {
      add(name, worker[name]);
    }
    for (const auto& [name, count] : worker["cpu_counters"].items()) {
      if (count.contains("total")) add(name, count["total"]);
    }
    add_note(text::join(contestant, ", worker ", worker["worker"], ", for each message"), line);
  }
  for (const std::string& sentence : watch::unavailable_counters(status)) {
    add_note("counters", sentence);
  }
}

}  // namespace

void show_counters(const std::string& contestant, const Engine& engine) {
  show(contestant, describe(admin::Reading(engine)));
}

void show_counters(const std::string& contestant, const Relay& relay) {
  show(contestant, relay.ask("status"));
}

}  // namespace segue::bench
