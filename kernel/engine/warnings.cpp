#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include <segue/engine.hpp>
#include <segue/text.hpp>

#include "kernel/engine/drawing.hpp"

namespace segue {
namespace {

using Nodes = std::vector<std::size_t>;

/// Names that are spelled out for one cycle.
constexpr std::size_t longest_cycle = 12;

class Critic {
 public:
  Critic(const Declarations& declarations, const EngineOptions& options)
      : declarations_(declarations),
        has_store_(options.store.value_or(in_memory)),
        plan_(make_plan(declarations, options)),
        drawing_(plan_),
        nodes_(drawing_.graph.nodes),
        after_(nodes_.size()),
        before_(nodes_.size()) {
    for (const Graph::Edge& edge : drawing_.graph.edges) {
      // What such a point receives has nothing to do with what it sends.
      if (edge.from < plan_.points.size() && !plan_.points[edge.from].is_router &&
          !plan_.points[edge.from].passes_on) {
        continue;
      }
      after_[edge.from].push_back(edge.to);
      before_[edge.to].push_back(edge.from);
    }
  }

  std::vector<Problem> run() && {
    for (std::size_t point = 0; point < plan_.points.size(); ++point) look_at_point(point);
    const std::vector<bool> reaches_router = find_feeders_of_routers();
    for (std::size_t route = 0; route < plan_.routes.size(); ++route) {
      look_at_route(route, reaches_router);
    }
    find_cycles();
    return std::move(warnings_);
  }

 private:
  void warn(const std::string& component, const Origin& origin, std::string cause,
            std::string setting = "") {
    warnings_.push_back(locate({std::move(setting), std::move(cause), component}, origin));
  }

  void look_at_memory(const Plan::Component& component, const Origin& origin) {
    if (!component.only_if_previously_running || has_store_) return;
    warn(component.name, origin, "without a journal nothing is remembered, so every run starts it",
         "only_if_previously_running");
  }

  void look_at_point(std::size_t index) {
    const Plan::Point& point = plan_.points[index];
    const Origin& origin = declarations_.points[index].origin;
    look_at_memory(point, origin);
    if (!plan_.problems.empty()) return;  // A route may only have misspelt it.
    if (point.routes.empty() && point.senders.empty()) {
      warn(point.name, origin, "no route uses this point");
    } else if (point.routes.empty() && (has_input(point.mode) || point.passes_on)) {
      warn(point.name, origin,
           "no route has this point as an input, so what it brings goes to the error queue");
    } else if (point.senders.empty() && has_output(point.mode)) {
      warn(point.name, origin, "no route has this point as an output, so it never sends anything");
    }
    for (const std::size_t sender : point.senders) {
      if (leads_to(plan_.routes[sender], {Plan::Link::Kind::output, index})) continue;
      warn(plan_.routes[sender].name, declarations_.routes[sender].origin,
           "no connector leads to the output " + point.name, "outputs");
    }
  }

  static bool leads_to(const Plan::Route& route, const Plan::Link& end) {
    bool does = std::ranges::contains(route.entry, end);
    for (const Plan::Step& step : route.steps) {
      step.for_each_link([&](const Plan::Link& link) { does |= link == end; });
    }
    return does;
  }

  [[nodiscard]] std::vector<bool> find_feeders_of_routers() const {
    std::vector<bool> feeds(nodes_.size());
    Nodes unvisited;
    for (std::size_t point = 0; point < plan_.points.size(); ++point) {
      if (declarations_.points[point].router_output) unvisited.push_back(point);
    }
    while (!unvisited.empty()) {
      const std::size_t node = unvisited.back();
      unvisited.pop_back();
      if (feeds[node]) continue;
      feeds[node] = true;
      std::ranges::copy(before_[node], std::back_inserter(unvisited));
    }
    return feeds;
  }

  void look_at_route(std::size_t index, const std::vector<bool>& reaches_router) {
    const Plan::Route& route = plan_.routes[index];
    look_at_memory(route, declarations_.routes[index].origin);
    for (std::size_t step = 0; step < route.steps.size(); ++step) {
      const FilterDeclaration& declared = declarations_.routes[index].filters[step];
      if (!declared.filter || !declared.filter->takes_batches_apart() ||
          !reaches_router[drawing_.of_filter(index, step)]) {
        continue;
      }
      warn(route.name, declared.options.origin,
           text::join(
               "filter ", text::quote(route.steps[step].name),
               " takes batches apart before a router, and all parts of one share a count of "
               "router sends; a large batch passes max_router_sends unless that is raised, or ",
               max_router_sends.name(), " is set"));
    }
  }

  void find_cycles() {
    enum class Visit : std::uint8_t { not_yet, under_way, done };
    std::vector<Visit> visits(nodes_.size());
    std::vector<bool> is_reported(nodes_.size());
    for (std::size_t root = 0; root < nodes_.size(); ++root) {
      for (Nodes path{root}; visits[root] != Visit::done;) {
        Nodes& untried = after_[path.back()];
        visits[path.back()] = untried.empty() ? Visit::done : Visit::under_way;
        if (untried.empty()) {
          path.pop_back();
          continue;
        }
        const std::size_t next = untried.back();
        untried.pop_back();
        if (visits[next] == Visit::not_yet) path.push_back(next);
        if (visits[next] != Visit::under_way || is_reported[next]) continue;
        is_reported[next] = true;
        report_cycle({std::ranges::find(path, next), path.end()});
      }
    }
  }

  void report_cycle(std::span<const std::size_t> cycle) {
    const auto is_in_route = [this](std::size_t node) { return node >= plan_.points.size(); };
    const auto first = std::ranges::find_if(cycle, is_in_route);
    const auto route =
        first != cycle.end() ? plan_.route_index.find("", nodes_[*first].name) : std::nullopt;
    if (!route || !plan_.routes[*route].usable) return;
    std::vector<std::string_view> names;
    for (const std::size_t node : cycle) {
      if (names.empty() || names.back() != nodes_[node].name) names.push_back(nodes_[node].name);
    }
    std::string way;
    for (const std::string_view name :
         std::span(names).first(std::min(names.size(), longest_cycle))) {
      way += text::join(name, " -> ");
    }
    warn(plan_.routes[*route].name, declarations_.routes[*route].origin,
         text::join("messages can go round a cycle until a loop guard stops them: ", way,
                    names.size() > longest_cycle ? "... -> " : "", names[0]));
  }

  const Declarations& declarations_;
  const bool has_store_;
  const Plan plan_;
  const Drawing drawing_;
  const std::vector<Graph::Node>& nodes_;
  std::vector<Nodes> after_;
  std::vector<Nodes> before_;
  std::vector<Problem> warnings_;
};

}  // namespace

std::vector<Problem> warnings(const Topology& topology, const EngineOptions& options) {
  return Critic(topology.declarations(), options).run();
}

}  // namespace segue
