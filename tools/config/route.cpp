#include <functional>
#include <utility>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

RouteOptions read_options(Table& table) {
  RouteOptions options;
  table.read("priority", options.priority, priorities());
  table.read("fifo", options.fifo, fifo_modes());
  table.read("stop_on_error", options.stop_on_error);
  table.read("max_age", options.max_age);
  table.read("worker", options.worker);
  return options;
}

}  // namespace

void read_route(const toml::table& source, Locker& locker, const Resources& resources,
                Profiles& profiles) {
  std::vector<Problem> problems;
  Table table(source, problems);
  std::string name;
  table.require("name");
  table.read("name", name);
  Profile profile{.route = read_options(table), .thresholds = profiles.defaults};
  RouteBuilder route = locker.route(name, profile.route);

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  table.read("inputs", inputs);
  table.read("outputs", outputs);
  for (std::string& input : inputs) route.from(std::move(input));
  for (std::string& output : outputs) route.to(std::move(output));
  std::vector<Definition> definitions = read_definition_list(table, resources);
  for (const Definition& each : definitions) profile.definitions.push_back(each.name());
  route.parse_with(std::move(definitions));
  const Scope scope{resources, std::bind_front(&RouteBuilder::field, route)};
  table.read_tables("filter", [&](Table& filter) { read_filter(filter, route, scope); });

  profile.thresholds.idle = {};  // By default its inputs tell of that.
  read_declaration(table, route.declaration(), profile.thresholds);
  route.declaration().problems = std::move(problems);
  profiles.add(ComponentKind::route, route.declaration(), std::move(profile));
}

}  // namespace segue::config
