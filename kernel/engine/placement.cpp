#include "kernel/engine/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include <segue/text.hpp>

#include "kernel/runtime/cpus.hpp"

namespace segue {
namespace {

/// Every two workers have rings between them, so their memory grows with the square of this.
constexpr std::size_t most_workers = 256;

/// Disjoint sets of routes.
class Groups {
 public:
  explicit Groups(std::size_t routes) : parents_(routes) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::size_t of(std::size_t route) {
    while (parents_[route] != route) route = parents_[route] = parents_[parents_[route]];
    return route;
  }

  void join(const std::vector<std::size_t>& routes) {
    for (const std::size_t route : routes) parents_[of(route)] = of(routes[0]);
  }

 private:
  std::vector<std::size_t> parents_;
};

Groups group_routes(const Plan& plan, const Declarations& declarations) {
  Groups groups(plan.routes.size());
  std::vector<std::size_t> dynamic_senders;
  std::vector<std::size_t> router_receivers;
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    const Plan::Point& point = plan.points[index];
    const PointDeclaration& declared = declarations.points[index];
    if (point.routes.empty()) continue;
    groups.join(point.routes);
    for (const std::size_t input : point.static_inputs) {
      const std::vector<std::size_t>& receivers = plan.points[input].routes;
      if (!receivers.empty()) groups.join({point.routes[0], receivers[0]});
    }
    if (declared.router_input) router_receivers.push_back(point.routes[0]);
    if (declared.router_output && declared.router_output->delivery == Delivery::dynamic) {
      dynamic_senders.push_back(point.routes[0]);
    }
  }
  if (!dynamic_senders.empty()) {  // They could send to any input router.
    std::ranges::copy(router_receivers, std::back_inserter(dynamic_senders));
    groups.join(dynamic_senders);
  }
  return groups;
}

std::optional<std::size_t> wish_of(const PointDeclaration& point) {
  return point.mode == Mode::input ? point.input.worker : point.output.worker;
}

std::size_t count_workers(const Declarations& declarations, const EngineOptions& options,
                          Groups& groups, std::size_t cpus) {
  if (options.workers != 0) return options.workers;
  if (!options.cpus.empty()) return options.cpus.size();

  std::set<std::size_t> distinct;
  std::size_t highest_wish = 0;
  for (std::size_t route = 0; route < declarations.routes.size(); ++route) {
    distinct.insert(groups.of(route));
    highest_wish = std::max(highest_wish, declarations.routes[route].options.worker.value_or(0));
  }
  for (const PointDeclaration& point : declarations.points) {
    highest_wish = std::max(highest_wish, wish_of(point).value_or(0));
  }
  const std::size_t wished = std::min(highest_wish, most_workers - 1) + 1;
  if (options.threads == Threads::none) return wished;
  return std::max(wished, std::min({distinct.size(), cpus - 1, most_workers}));
}

void choose_cpus(Plan& plan, const EngineOptions& options, const std::vector<int>& allowed) {
  const auto refuse = [&](std::string cause) {
    plan.refuse(options.origin, {"cpus", std::move(cause)});
  };
  plan.cpus = options.cpus;
  if (options.cpus.empty()) {
    // From the top, as the system favours the first CPUs for its own work.
    for (std::size_t worker = 0; worker < plan.workers; ++worker) {
      plan.cpus.push_back(allowed[allowed.size() - 1 - (worker % allowed.size())]);
    }
  } else if (options.cpus.size() < plan.workers) {
    refuse(text::join("there are ", plan.workers, " workers, but cpus lists only ",
                      options.cpus.size()));
  }
  for (const int cpu : options.cpus) {
    if (!can_run_on(cpu)) refuse(text::join("this process cannot run on CPU ", cpu));
  }
}

void assign(Plan& plan, Plan::Component& component, const Origin& origin,
            std::optional<std::size_t> wish, std::size_t otherwise) {
  component.worker = wish && *wish < plan.workers ? *wish : otherwise;
  if (wish && *wish >= plan.workers) {
    plan.blame(component, origin,
               {"worker", text::join("worker is ", *wish, ", but the workers are numbered 0 to ",
                                     plan.workers - 1)});
  }
}

void place_routes(Plan& plan, const Declarations& declarations, Groups& groups) {
  std::map<std::size_t, std::size_t> worker_of_group;
  std::vector<std::size_t> load(plan.workers);
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    const std::optional<std::size_t> wish = declarations.routes[route].options.worker;
    if (wish && *wish < plan.workers) {
      worker_of_group.emplace(groups.of(route), *wish);
      ++load[*wish];
    }
  }
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    const RouteDeclaration& declared = declarations.routes[route];
    const auto lightest = static_cast<std::size_t>(std::ranges::min_element(load) - load.begin());
    const std::size_t worker = worker_of_group.emplace(groups.of(route), lightest).first->second;
    assign(plan, plan.routes[route], declared.origin, declared.options.worker, worker);
    if (!declared.options.worker) ++load[worker];
  }
}

}  // namespace

void place(Plan& plan, const Declarations& declarations, const EngineOptions& options) {
  const std::vector<int> allowed = allowed_cpus();
  Groups groups = group_routes(plan, declarations);
  plan.workers = count_workers(declarations, options, groups, allowed.size());
  if (plan.workers > most_workers) {
    return plan.refuse(options.origin, {"workers", "an engine has 256 workers at most"});
  }
  if (options.threads == Threads::pinned) choose_cpus(plan, options, allowed);

  place_routes(plan, declarations, groups);
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    Plan::Point& point = plan.points[index];
    const PointDeclaration& declared = declarations.points[index];
    assign(plan, point, declared.origin, wish_of(declared),
           point.routes.empty() ? 0 : plan.routes[point.routes[0]].worker);
  }
}

}  // namespace segue
