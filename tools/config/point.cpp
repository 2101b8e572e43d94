#include <utility>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

using TypeReader = Declaration& (*)(Table&, Locker&, const PointBasics&);

Declaration& read_sink(Table& table, Locker& locker, const PointBasics& basics) {
  if (basics.mode != Mode::output) table.complain("mode", "a sink is an output");
  return declare(table, locker, {basics.name, Mode::output},
                 host_point([](const Message& /*discarded*/) {}));
}

}  // namespace

void read_throttle(Table& table, std::string_view key, ThrottleOptions& throttle) {
  table.read_table(key, [&](Table& inner) {
    inner.require("messages");
    if (inner.read("messages", throttle.messages) &&
        throttle.messages != ThrottleOptions::unlimited) {
      inner.require("per");
    }
    inner.read("per", throttle.per);
    inner.read("behavior", throttle.behavior, behaviors());
    bool per_connection = false;
    inner.read("per_connection", per_connection);
    throttle.scope = per_connection ? ThrottleScope::connection : ThrottleScope::point;
  });
}

void read_retry(Table& table, std::string_view key, RetryOptions& retry) {
  table.read_table(key, [&](Table& inner) {
    inner.read("policy", retry.policy,
               {{"exponential", RetryPolicy::exponential},
                {"constant", RetryPolicy::constant},
                {"immediate", RetryPolicy::immediate},
                {"none", RetryPolicy::none}});
    inner.read("delay", retry.delay);
    inner.read("max_delay", retry.max_delay);
    inner.read("limit", retry.limit);
  });
}

Declaration& declare(Table& table, Locker& locker, const PointBasics& basics,
                     const PointType& type) {
  InputOptions input;
  OutputOptions output;
  read_throttle(table, "throttle_in", input.throttle);
  read_throttle(table, "throttle_out", output.throttle);
  table.read("worker", input.worker);
  table.read("continue_routing", output.continue_routing);
  has_input(basics.mode) ? void(table.read_size("memory_budget", input.memory_budget))
                         : table.forbid("memory_budget", "is for inputs");
  has_input(basics.mode)
      ? read_charset(table, "charset", input.charset)
      : table.forbid(
            "charset",
            "is for inputs; to change the set of a message, use the filter convert-charset");
  has_output(basics.mode) ? void(table.read("max_age", output.max_age))
                          : table.forbid("max_age", "is for routes and outputs");
  return locker.point(basics.name, basics.mode, type, std::move(input), output);
}

void read_declaration(Table& table, Declaration& declared, Thresholds& thresholds) {
  table.read_table("notify", [&](Table& inner) { read_thresholds(inner, thresholds); });
  table.read("renamed_from", declared.renamed_from);
  table.read("startup", declared.startup, startup_levels());
  table.read("only_if_previously_running", declared.only_if_previously_running);
  table.finish();
  declared.origin = table.origin();
}

void read_point(const toml::table& source, Locker& locker, Profiles& profiles) {
  std::vector<Problem> problems;
  Table table(source, problems);
  PointBasics basics;
  TypeReader read_type = nullptr;
  table.require("name");
  table.read("name", basics.name);
  table.require("type");
  const Keywords<TypeReader> types{
      {"tcp-server", read_tcp_server},   {"tcp-client", read_tcp_client},
      {"http-server", read_http_server}, {"http-client", read_http_client},
      {"directory", read_directory},     {"nats", read_nats},
      {"router", read_router},           {"sink", read_sink}};
  table.read("type", read_type, types);
  if (read_type == read_sink) {
    basics.mode = Mode::output;
  } else {
    table.require("mode");
  }
  table.read("mode", basics.mode, modes());

  const bool is_readable = read_type != nullptr && basics.mode != Mode::unknown;
  Declaration& declared =
      is_readable ? read_type(table, locker, basics) : locker.unreadable_point(basics.name);
  if (!is_readable) table.skip_the_rest();
  const Drivers& drivers = static_cast<PointDeclaration&>(declared).drivers;
  Profile profile{.type = std::string(word_for(read_type, types)),
                  .mode = basics.mode,
                  .address = drivers.address,
                  .certificate_expiry = drivers.certificate_expiry,
                  .thresholds = profiles.defaults};
  read_declaration(table, declared, profile.thresholds);
  declared.problems = std::move(problems);
  profiles.add(ComponentKind::point, declared, std::move(profile));
}

}  // namespace segue::config
