#include <filesystem>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/admin/operations.hpp"
#include "tools/admin/status.hpp"
#include "tools/config/values.hpp"
#include "tools/config/words.hpp"

namespace segue::admin {
namespace {

template <class T>
T choose(const Json& request, const char* field, const config::Keywords<T>& keywords) {
  const std::string given = text::lower(request.at(field).get<std::string>());
  std::string choices;
  for (const auto& [name, value] : keywords) {
    if (name == given) return value;
    choices += text::join(choices.empty() ? "" : ", ", name);
  }
  throw std::invalid_argument(text::join(field, " must be one of ", choices));
}

Json status(const Service& service, const Json& /*request*/) {
  return describe(Reading(service.engine));
}

Json start(const Service& service, const Json& request) {
  const auto name = request.at("name").get<std::string>();
  service.engine.start(name, request.value("skip", false) ? Unresolved::skip : Unresolved::refuse);
  return describe(service.engine.status(name));
}

Json stop(const Service& service, const Json& request) {
  const auto name = request.at("name").get<std::string>();
  service.engine.stop(name);
  return describe(service.engine.status(name));
}

/// With its kind in front, in case a route and a point share it.
std::string name_in(const Json& request, const std::string& kind) {
  const auto name = request.at("name").get<std::string>();
  return name.starts_with(kind) ? name : kind + name;
}

Json set_throttle(const Service& service, const Json& request) {
  if (!request.at("messages").is_number_integer()) {
    throw std::invalid_argument("messages must be a whole number");
  }
  ThrottleOptions throttle{.messages = request.at("messages").get<std::int64_t>()};
  if (throttle.messages != ThrottleOptions::unlimited) {
    const auto per = config::parse_duration(request.value("per", ""));
    if (!per) throw std::invalid_argument("per must be a duration with its unit, such as 1s or 1m");
    throttle.per = *per;
  }
  if (request.contains("behavior")) {
    throttle.behavior = choose(request, "behavior", config::behaviors());
  }
  if (request.value("per_connection", false)) throttle.scope = ThrottleScope::connection;
  const std::string name = name_in(request, "point:");
  service.engine.set_throttle(
      name,
      choose<Direction>(request, "direction", {{"in", Direction::in}, {"out", Direction::out}}),
      throttle);
  return describe(service.engine.status(name));
}

Json set_priority(const Service& service, const Json& request) {
  const std::string name = name_in(request, "route:");
  service.engine.set_priority(name, choose(request, "priority", config::priorities()));
  return describe(service.engine.status(name));
}

Json uses(const Service& service, const Json& request) {
  return {{"routes", service.engine.uses(request.at("name").get<std::string>())}};
}

Json reload(const Service& service, const Json& /*request*/) {
  return {{"warnings", to_json(service.reload())}};
}

Json backup(const Service& service, const Json& request) {
  const std::filesystem::path directory = request.at("directory").get<std::string>();
  if (directory.is_relative()) throw std::invalid_argument("directory must be an absolute path");
  service.engine.backup(directory);
  return Json::object();
}

}  // namespace

void add_engine_operations(Operations& operations) {
  operations["status"] = {"GET", {}, status};
  operations["start"] = {"POST", {"name", "skip"}, start};
  operations["stop"] = {"POST", {"name"}, stop};
  operations["throttle"] = {
      "POST", {"name", "direction", "messages", "per", "behavior", "per_connection"}, set_throttle};
  operations["priority"] = {"POST", {"name", "priority"}, set_priority};
  operations["uses"] = {"POST", {"name"}, uses};
  operations["reload"] = {"POST", {}, reload};
  operations["backup"] = {"POST", {"directory"}, backup};
}

}  // namespace segue::admin
