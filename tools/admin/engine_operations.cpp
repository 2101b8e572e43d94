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

Json status(const Call& call) {
  Reading reading(call.engine());
  reading.status = call.narrow(std::move(reading.status));
  Json answer = describe(reading);
  if (Json& engine = answer["engine"]; !call.sees_all()) {
    engine.erase("workers");
    if (engine.contains("journal")) engine["journal"] = {{"state", engine["journal"]["state"]}};
  }
  return answer;
}

Json start(const Call& call) {
  const std::string name = call.name("name", Right::operate);
  call.engine().start(name,
                      call.request.value("skip", false) ? Unresolved::skip : Unresolved::refuse);
  return describe(call.engine().status(name));
}

Json stop(const Call& call) {
  const std::string name = call.name("name", Right::operate);
  call.engine().stop(name);
  return describe(call.engine().status(name));
}

Json set_throttle(const Call& call) {
  const std::string name = call.name("name", Right::operate, ComponentKind::point);
  const Json& request = call.request;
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
  call.engine().set_throttle(
      name,
      choose<Direction>(request, "direction", {{"in", Direction::in}, {"out", Direction::out}}),
      throttle);
  return describe(call.engine().status(name));
}

Json set_priority(const Call& call) {
  const std::string name = call.name("name", Right::operate, ComponentKind::route);
  call.engine().set_priority(name, choose(call.request, "priority", config::priorities()));
  return describe(call.engine().status(name));
}

Json reload(const Call& call) {
  call.require_everywhere(Right::operate);
  return {{"warnings", to_json(call.service.reload())}};
}

Json backup(const Call& call) {
  if (!call.caller.user.empty())
    throw Forbidden("this writes files, so it takes the control socket");
  const std::filesystem::path directory = call.request.at("directory").get<std::string>();
  if (directory.is_relative()) throw std::invalid_argument("directory must be an absolute path");
  call.engine().backup(directory);
  return Json::object();
}

}  // namespace

void add_engine_operations(Operations& operations) {
  operations["status"] = {
      .summary = "Every state and counter", .run = status, .answer = "Status", .method = "GET"};
  operations["start"] = {
      "Start a route or point", start, "Component", Audit::change, {"name"}, {"skip"}};
  operations["stop"] = {"Stop a route or point", stop, "Component", Audit::change, {"name"}};
  operations["throttle"] = {"Change a point's throttle until the next reload",
                            set_throttle,
                            "Component",
                            Audit::change,
                            {"name", "direction", "messages"},
                            {"per", "behavior", "per_connection"}};
  operations["priority"] = {"Change a route's priority until the next reload",
                            set_priority,
                            "Component",
                            Audit::change,
                            {"name", "priority"}};
  operations["reload"] = {"Apply the changed configuration", reload, "Warnings", Audit::change};
  operations["backup"] = {"Copy the journal; on the control socket only",
                          backup,
                          "Nothing",
                          Audit::change,
                          {"directory"}};
}

}  // namespace segue::admin
