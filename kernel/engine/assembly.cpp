#include "kernel/engine/assembly.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <segue/text.hpp>
#include <segue/topology.hpp>

namespace segue {
namespace {

constexpr std::string_view home = Topology::main_locker;

void merge(std::vector<Label>& labels, const std::vector<Label>& more) {
  std::ranges::copy(more, std::back_inserter(labels));
  std::ranges::sort(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
}

}  // namespace

std::vector<Label> Labels::all() const {
  std::vector<Label> labels = ahead;
  std::ranges::copy(rest, std::back_inserter(labels));
  return labels;
}

void Labels::add(const Labels& more) {
  merge(ahead, more.ahead);
  merge(rest, more.rest);
}

std::vector<Component*> Named::parts() const {
  std::vector<Component*> all;
  for (const Line& line : lines) {
    if (!line.is_tier) all.push_back(line.stage.get());
  }
  if (input) all.push_back(input.get());
  return all;
}

Assembly::Assembly(Plan planned) : plan(std::move(planned)), holdings(plan.workers) {
  for (const Plan::Point& point : plan.points) {
    points.push_back({point, ComponentKind::point, points.size()});
  }
  for (const Plan::Route& route : plan.routes) {
    routes.push_back({.planned = route,
                      .kind = ComponentKind::route,
                      .index = routes.size(),
                      .priority = route.priority});
  }
  for_each([this](Named& named) {
    for (const std::string& former : named.planned.former_names) {
      former_names_.emplace(std::pair(named.kind, names::folded(former)), &named);
    }
  });
}

Named& Assembly::find_point(std::string_view name) {
  if (const auto point = plan.point_index.find(home, name)) return points[*point];
  throw std::invalid_argument("there is no point named " + text::quote(name) +
                              plan.point_index.suggest(home, name));
}

Named& Assembly::find(std::string_view name) {
  const std::optional<ComponentKind> kind = names::take_kind(name);
  if (kind == ComponentKind::point) return find_point(name);

  const auto route = plan.route_index.find(home, name);
  const auto point = kind ? std::nullopt : plan.point_index.find(home, name);
  if (route && point) {
    throw std::invalid_argument("a route and a point are both named " + text::quote(name) +
                                "; put route: or point: before the name");
  }
  if (route) return routes[*route];
  if (point) return points[*point];
  const std::string hint = plan.route_index.suggest(home, name);
  throw std::invalid_argument(
      text::join("there is no ", kind ? "route" : "route or point", " named ", text::quote(name),
                 hint.empty() && !kind ? plan.point_index.suggest(home, name) : hint));
}

Named* Assembly::recall(ComponentKind kind, std::string_view name) {
  const bool is_route = kind == ComponentKind::route;
  if (const auto index = (is_route ? plan.route_index : plan.point_index).find(home, name)) {
    return &(is_route ? routes : points)[*index];
  }
  const auto former = former_names_.find({kind, names::folded(name)});
  return former != former_names_.end() ? former->second : nullptr;
}

ComponentStatus Assembly::status_of(const Named& named) const {
  ComponentStatus status{.name = named.name(),
                         .kind = named.kind,
                         .state = named.planned.usable ? State::running : State::skipped,
                         .admitted = named.earlier.admitted,
                         .traffic = named.earlier.traffic,
                         .incidents = named.earlier.incidents};
  for (const Line& line : named.lines) line.stage->add_to(status);
  if (named.input) named.input->add_to(status);
  if (named.directory_entry) directory.value().add_traffic(*named.directory_entry, status.traffic);
  const std::scoped_lock lock(settings_mutex);
  status.priority = named.priority;
  status.throttle_in = named.throttles[0];
  status.throttle_out = named.throttles[1];
  return status;
}

std::vector<std::string> Assembly::uses_of(const Named& point) const {
  const Plan::Point& planned = plan.points[point.index];
  std::set<std::size_t> found;
  const auto add = [&found](const std::vector<std::size_t>& some) {
    found.insert(some.begin(), some.end());
  };
  if (!planned.is_router) {
    add(planned.senders);
    add(planned.routes);
  }
  for (const std::size_t input : planned.static_inputs) add(plan.points[input].routes);
  for (const Plan::Point& other : plan.points) {
    if (std::ranges::contains(other.static_inputs, point.index)) add(other.senders);
  }
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const std::size_t route : found) names.push_back(plan.routes[route].name);
  return names;
}

Priority Assembly::highest_of(const std::vector<std::size_t>& some) const {
  Priority highest = some.empty() ? Priority::normal : Priority::low;
  for (const std::size_t route : some) highest = std::max(highest, routes[route].priority);
  return highest;
}

void Assembly::apply_priorities(const std::vector<std::unique_ptr<Worker>>& workers) {
  std::vector<bool> has_realtime(workers.size());
  const auto heed = [&](const Component& part, const std::vector<std::size_t>& served) {
    const Priority highest = highest_of(served);
    if (highest == Priority::realtime) has_realtime[part.worker().index()] = true;
    return highest;
  };
  for_each([&](const Named& named) {
    for (const Line& line : named.lines) line.stage->set_priority(heed(*line.stage, line.senders));
    if (named.input) heed(*named.input, plan.points[named.index].routes);
  });

  std::vector<Worker*> helpers;
  for (const auto& worker : workers) {
    const bool is_watchful = has_realtime[worker->index()];
    worker->scheduler().expect_realtime(is_watchful);
    for (Route* route : of(*worker).routes) {
      route->set_yielding(is_watchful && route->priority() != Priority::realtime);
    }
    worker->set_helper(!is_watchful && workers.size() > 1);
    if (worker->is_helper()) helpers.push_back(worker.get());
  }
  workers[0]->commons().chores.set_helpers(std::move(helpers));
}

}  // namespace segue
