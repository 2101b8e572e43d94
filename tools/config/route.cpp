#include <functional>
#include <utility>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

RouteOptions read_options(Table& table) {
  RouteOptions options;
  table.read("priority", options.priority, priorities());
  table.read("fifo", options.fifo,
             {{"none", FifoMode::none},
              {"input-order", FifoMode::input_order},
              {"absolute", FifoMode::absolute},
              {"single-threaded", FifoMode::single_threaded}});
  table.read("stop_on_error", options.stop_on_error);
  table.read("max_age", options.max_age);
  table.read("worker", options.worker);
  return options;
}

}  // namespace

void read_route(const toml::table& source, Locker& locker, const Resources& resources) {
  std::vector<Problem> problems;
  Table table(source, problems);
  std::string name;
  table.require("name");
  table.read("name", name);
  RouteBuilder route = locker.route(name, read_options(table));

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  table.read("inputs", inputs);
  table.read("outputs", outputs);
  for (std::string& input : inputs) route.from(std::move(input));
  for (std::string& output : outputs) route.to(std::move(output));
  route.parse_with(read_definition_list(table, resources));
  const Scope scope{resources, std::bind_front(&RouteBuilder::field, route)};
  table.read_tables("filter", [&](Table& filter) { read_filter(filter, route, scope); });

  read_declaration(table, route.declaration());
  route.declaration().problems = std::move(problems);
}

}  // namespace segue::config
