#include <algorithm>
#include <array>

#include "tools/admin/operations.hpp"
#include "tools/admin/path_view.hpp"
#include "tools/admin/status.hpp"
#include "tools/config/profile.hpp"
#include "tools/config/words.hpp"
#include "tools/notify/census.hpp"

namespace segue::admin {
namespace {

constexpr std::size_t most_connections_listed = 1000;

/// The engine at one moment, as the caller may see it.
class Scene {
 public:
  explicit Scene(const Call& call)
      : call_(call),
        status_(call.engine().status()),
        tally_(call.service.census.tally(status_)),
        profiles_(call.service.profiles()) {
    status_ = call.narrow(std::move(status_));
  }

  [[nodiscard]] const Status& status() const noexcept { return status_; }

  [[nodiscard]] const config::Profile& profile_of(const ComponentStatus& component) const {
    return profiles_->of(component.kind, component.name);
  }

  /// Little enough to ask for all of them every other second.
  [[nodiscard]] Json summary_of(const ComponentStatus& component) const {
    const config::Profile& profile = profile_of(component);
    const auto [errors, held] = tally_->of(component.kind, component.name);
    return {{"name", component.name},
            {"kind", to_text(component.kind)},
            {"type", profile.type},
            {"mode", config::word_for(profile.mode, config::modes())},
            {"address", profile.address},
            {"state", to_text(component.state)},
            {"cause", component.cause},
            {"messages", component.traffic.messages},
            {"queued", component.queued},
            {"errors", errors},
            {"held", held},
            {"connections", component.wire.connections},
            {"may_operate", call_.may(Right::operate, component.name)}};
  }

 private:
  const Call& call_;
  Status status_;
  std::shared_ptr<const notify::Tally> tally_;
  std::shared_ptr<const config::Profiles> profiles_;
};

std::vector<notify::Notification> notifications_for(const Call& call) {
  std::vector<notify::Notification> all = call.service.board.list();
  std::erase_if(all, [&](const notify::Notification& each) {
    return !each.component.empty() && !call.may(Right::view, each.component);
  });
  return all;
}

Json overview(const Call& call) {
  const Scene scene(call);
  const Status& status = scene.status();
  Json answer{
      {"uptime_ns", status.uptime.count()},
      {"errors", status.error_queue_size},
      {"held", status.hold_queue_size},
      {"notifications", std::ranges::count_if(notifications_for(call),
                                              [](const auto& each) { return !each.cleared; })},
      {"components", Json::array()},
      {"orphans", describe(status.orphans)}};
  for (const auto* components : {&status.points, &status.routes}) {
    for (const ComponentStatus& each : *components)
      answer["components"].push_back(scene.summary_of(each));
  }
  return answer;
}

Json show_component(const Call& call) {
  const ComponentStatus component = call.engine().status(call.name("name", Right::view));
  const Scene scene(call);
  const config::Profile& profile = scene.profile_of(component);
  Json settings{{"startup", config::word_for(profile.startup, config::startup_levels())},
                {"only_if_previously_running", profile.only_if_previously_running}};
  if (component.kind == ComponentKind::route) {
    settings["fifo"] = config::word_for(profile.route.fifo, config::fifo_modes());
    settings["stop_on_error"] = profile.route.stop_on_error;
    settings["definitions"] = profile.definitions;
  }
  return {{"summary", scene.summary_of(component)},
          {"settings", std::move(settings)},
          {"status", describe(component)}};
}

Json list_connections(const Call& call) {
  const std::vector<ConnectionStatus> all =
      call.engine().connections(call.name("name", Right::view));
  Json answer{{"open", all.size()},
              {"at_gate", std::ranges::count_if(all, &ConnectionStatus::is_at_gate)},
              {"connections", Json::array()}};
  for (const ConnectionStatus& each :
       std::span(all).first(std::min(all.size(), most_connections_listed))) {
    answer["connections"].push_back({{"peer", each.peer},
                                     {"age_ns", each.age.count()},
                                     {"pending_bytes", each.pending_bytes},
                                     {"is_at_gate", each.is_at_gate}});
  }
  return answer;
}

Json draw_path(const Call& call) {
  constexpr std::array ways{"plain", "conditional", "error", "static"};
  const ComponentStatus focus = call.engine().status(call.name("name", Right::view));
  const PathView view =
      view_path(call.engine().graph(), focus.kind, focus.name,
                [&call](std::string_view name) { return call.may(Right::view, name); });
  Json answer{{"nodes", Json::array()}, {"edges", Json::array()}, {"has_more", view.has_more}};
  for (const auto& [kind, name, filters] : view.nodes) {
    answer["nodes"].push_back(
        name.empty() ? Json{{"kind", "lock"}}
                     : Json{{"kind", to_text(kind)}, {"name", name}, {"filters", filters}});
  }
  for (const auto& [from, to, way] : view.edges) {
    answer["edges"].push_back(
        {{"from", from}, {"to", to}, {"way", ways.at(static_cast<std::size_t>(way))}});
  }
  return answer;
}

Json list_uses(const Call& call) {
  std::vector<std::string> routes = call.engine().uses(call.name("name", Right::view));
  const bool has_locked = std::erase_if(routes, [&](const std::string& route) {
                            return !call.may(Right::view, route);
                          }) > 0;
  return {{"routes", routes}, {"has_locked", has_locked}};
}

Json list_notifications(const Call& call) {
  Json all = Json::array();
  for (const notify::Notification& each : notifications_for(call)) all.push_back(to_json(each));
  return {{"notifications", std::move(all)}};
}

}  // namespace

void add_view_operations(Operations& operations) {
  operations["overview"] = {.summary = "Every route and point, in brief",
                            .run = overview,
                            .answer = "Overview",
                            .method = "GET"};
  operations["notifications"] = {.summary = "What is amiss, and what was lately",
                                 .run = list_notifications,
                                 .answer = "Notifications",
                                 .method = "GET"};
  operations["component"] = {"The settings and counters of a route or point",
                             show_component,
                             "Details",
                             Audit::none,
                             {"name"}};
  operations["connections"] = {"The connections of a point, oldest first",
                               list_connections,
                               "Connections",
                               Audit::none,
                               {"name"}};
  operations["path"] = {"What leads to a route or point, and what it leads to",
                        draw_path,
                        "Graph",
                        Audit::none,
                        {"name"}};
  operations["uses"] = {
      "The routes that a point leads to, or is fed by", list_uses, "Uses", Audit::none, {"name"}};
}

}  // namespace segue::admin
