#include <iostream>

#include <segue/text.hpp>

#include "tools/cli/remote.hpp"

namespace segue::cli {
namespace {

void print_summary(const Json& engine) {
  std::cout << "workers: " << engine["workers"] << ", error queue: " << engine["errors"]
            << ", hold queue: " << engine["held"] << '\n';
  if (!engine.contains("journal")) {
    std::cout << "no journal: durability is \"memory\"\n";
    return;
  }
  const Json& journal = engine["journal"];
  std::cout << "journal: " << shown(journal["state"]) << ", " << text::size(journal["bytes"])
            << ", messages to deliver: " << journal["waiting"] << '\n';
}

int print_fact(const Json& component, const std::string& fact) {
  std::cout << shown(component["name"]) << ": " << fact << '\n';
  return exit_success;
}

}  // namespace

int status(const Target& target) {
  const Json answer = Remote(target).get("status");
  Json components = Json::array();
  const auto add = [&components](const char* kind, const Json& fields) {
    components.emplace_back(Json{{"kind", kind}}).update(fields);
  };
  if (target.json) add("engine", answer["engine"]);
  for (const Json& point : answer["points"]) add("point", point);
  for (const Json& route : answer["routes"]) add("route", route);
  if (target.json) {
    for (const Json& orphan : answer["orphans"]) add("orphan", orphan);
    for (const Json& worker : answer["workers"]) add("worker", worker);
    for (const Json& line : components) std::cout << admin::to_line(line) << '\n';
    return exit_success;
  }
  print_summary(answer["engine"]);
  for (const Json& orphan : answer["orphans"]) {
    std::cout << orphan["queued"] << " messages wait for " << shown(orphan["name"])
              << ", which is not in the configuration\n";
  }
  std::cout << '\n';
  print_table(components, {"name", "kind", "state", "queued", "messages", "failed", "connections"});
  for (const Json& each : components) {
    if (each["state"] == "failed") {
      std::cout << '\n' << shown(each["name"]) << " has failed: " << shown(each["cause"]) << '\n';
    }
  }
  return exit_success;
}

int start(const Target& target, const std::string& name, bool skip) {
  const Json component = Remote(target).post("start", {{"name", name}, {"skip", skip}});
  const bool has_failed = component["state"] == "failed";
  print_fact(component,
             shown(component["state"]) + (has_failed ? ": " + shown(component["cause"]) : ""));
  return component["state"] == "running" ? exit_success : exit_failure;
}

int stop(const Target& target, const std::string& name) {
  const Json component = Remote(target).post("stop", {{"name", name}});
  return print_fact(component, shown(component["state"]));
}

int uses(const Target& target, const std::string& name) {
  const Json answer = Remote(target).post("uses", {{"name", name}});
  for (const Json& route : answer["routes"]) {
    std::cout << (target.json ? admin::to_line({{"route", route}}) : shown(route)) << '\n';
  }
  return exit_success;
}

int reload(const Target& target) {
  const Json answer = Remote(target).post("reload", Json::object());
  for (const Json& warning : answer["warnings"]) std::cerr << "warning: " << shown(warning) << '\n';
  std::cout << "reloaded\n";
  return exit_success;
}

int set_priority(const Target& target, const std::string& name, const std::string& priority) {
  const Json route = Remote(target).post("priority", {{"name", name}, {"priority", priority}});
  return print_fact(route, shown(route["priority"]) + ", until the next reload");
}

int set_throttle(const Target& target, const std::string& name, const ThrottleChange& change) {
  const Json point = Remote(target).post("throttle", {{"name", name},
                                                      {"direction", change.direction},
                                                      {"messages", change.messages},
                                                      {"per", change.per},
                                                      {"behavior", change.behavior},
                                                      {"per_connection", change.per_connection}});
  const Json& now = point["throttle_" + text::lower(change.direction)];
  const std::string limit = now.is_null()
                                ? "no limit"
                                : text::join(shown(now["messages"]), " in ", shown(now["per"]),
                                             ", ", shown(now["behavior"]));
  return print_fact(point, limit + ", until the next reload");
}

}  // namespace segue::cli
