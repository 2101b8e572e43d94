#include <algorithm>
#include <array>
#include <concepts>
#include <stdexcept>
#include <utility>

#include <segue/filters.hpp>
#include <segue/hl7_filters.hpp>
#include <segue/text.hpp>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

/// A misspelt router property would be set without complaint and then do nothing.
void check_router_property(Table& table, const std::string& name) {
  constexpr std::array known{destination.name(), max_router_sends.name(),
                             suppress_loop_guard.name()};
  if (text::lower(name).starts_with("router:") && !std::ranges::contains(known, name)) {
    table.complain(text::lower(name),
                   "routers have no property " + text::quote(name) + suggest(name, known));
  }
}

std::unique_ptr<Filter> read_set_properties(Table& table, const Scope& scope) {
  std::vector<Assignment> assignments;
  table.require("set");
  table.read_table("set", [&](Table& inner) {
    const auto add = [&](const std::string& name) -> Assignment& {
      check_router_property(inner, name);
      return assignments.emplace_back(Assignment{Key(name)});
    };
    inner.read_entries(
        [&](const std::string& name, std::vector<std::string> values) {
          add(name).values = std::move(values);
        },
        [&](const std::string& name, Table& source) {
          add(name).source = require_subject(source, scope);
        });
  });
  return set_properties(std::move(assignments));
}

std::unique_ptr<Filter> read_hold(Table& table) {
  std::string reason;
  table.read("reason", reason);
  return hold(std::move(reason));
}

/// Null after a problem.
std::unique_ptr<Filter> read_batch(Table& table) {
  std::string delimiter;
  const BatchLimits limits = read_batch_limits(table);
  table.require("delimiter");
  return table.read("delimiter", delimiter) ? batch(std::move(delimiter), limits) : nullptr;
}

std::unique_ptr<Filter> read_debatch(Table& table) {
  std::string delimiter;
  std::size_t pieces = 1;
  table.read("messages", pieces);
  table.require("delimiter");
  return table.read("delimiter", delimiter) ? debatch(std::move(delimiter), pieces) : nullptr;
}

std::unique_ptr<Filter> read_duplicate(Table& table, const Scope& scope) {
  DuplicateOptions options;
  table.read_tables("key",
                    [&](Table& part) { options.key.push_back(require_subject(part, scope)); });
  if (table.has("key") && options.key.empty()) {
    table.complain("key", R"(key is a list, such as [{ field = "MSH-10" }])");
  }
  table.read("window", options.window);
  table.read(
      "on_duplicate", options.on_duplicate,
      {{"drop", OnDuplicate::drop}, {"fail", OnDuplicate::fail}, {"hold", OnDuplicate::hold}});
  return duplicates(std::move(options));
}

void read_places(Table& table, std::string_view key, std::vector<std::string>& places) {
  if (table.read(key, places) && places.empty()) {
    table.complain(key, text::join(key, " is empty; to discard messages, send them to a sink"));
  }
}

/// `read` takes as many of the table, the scope and the route as it needs.
template <auto read>
void add(Table& table, FilterOptions options, RouteBuilder& route, const Scope& scope) {
  read_places(table, "to", options.to);
  std::unique_ptr<Filter> filter;
  try {
    if constexpr (std::invocable<decltype(read), Table&>) {
      filter = read(table);
    } else if constexpr (std::invocable<decltype(read), Table&, const Scope&>) {
      filter = read(table, scope);
    } else {
      filter = read(table, scope, route);
    }
  } catch (const std::invalid_argument& error) {
    table.complain("type", error.what());
  }
  route.filter(std::move(filter), std::move(options));
}

void add_switch(Table& table, FilterOptions common, RouteBuilder& route, const Scope& scope) {
  SwitchOptions options{.name = std::move(common.name),
                        .on_error = std::move(common.on_error),
                        .origin = std::move(common.origin)};
  std::vector<Case> cases;
  table.read_tables("cases", [&](Table& inner) {
    Case& added = cases.emplace_back(Case{read_condition(inner, scope), {}});
    inner.require("to");
    read_places(inner, "to", added.to);
  });
  if (cases.empty()) table.complain("cases", "a switch needs at least one case");
  read_places(table, "otherwise", options.otherwise);
  table.read("follow", options.follow,
             {{"every-case", Matching::every_case}, {"first-case", Matching::first_case}});
  table.forbid("to", "is for each case of a switch, which itself has otherwise");
  route.switch_on(std::move(cases), std::move(options));
}

std::unique_ptr<Filter> read_hl7_split(Table& /*table*/) { return hl7::split(); }

std::unique_ptr<Filter> read_unknown(Table& table) {
  table.skip_the_rest();
  return nullptr;
}

}  // namespace

BatchLimits read_batch_limits(Table& table) {
  BatchLimits limits;
  table.read("messages", limits.messages);
  table.read_size("max_size", limits.bytes);
  table.read("within", limits.time);
  return limits;
}

void read_filter(Table& table, RouteBuilder& route, const Scope& scope) {
  FilterOptions options{.origin = table.origin()};
  table.read("name", options.name);
  table.read("on_error", options.on_error);
  auto* add_type = add<read_unknown>;
  table.require("type");
  table.read("type", add_type,
             {{"set-properties", add<read_set_properties>},
              {"hold", add<read_hold>},
              {"switch", add_switch},
              {"batch", add<read_batch>},
              {"de-batch", add<read_debatch>},
              {"duplicate", add<read_duplicate>},
              {"set-fields", add<read_set_fields>},
              {"require-fields", add<read_require_fields>},
              {"convert-charset", add<read_convert_charset>},
              {"hl7-split", add<read_hl7_split>},
              {"hl7-batch", add<read_hl7_batch>},
              {"hl7-ack", add<read_hl7_ack>},
              {"javascript", add<read_javascript>}});
  add_type(table, std::move(options), route, scope);
}

}  // namespace segue::config
