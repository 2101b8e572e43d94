#include "kernel/engine/placement.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>

#include <segue/text.hpp>

#include "kernel/runtime/cpus.hpp"

namespace segue {
namespace {

/// Every two workers have rings between them, so their memory grows with the square of this.
constexpr std::size_t most_workers = 256;

/// By default, where routes have parallel filters. Workers with nothing to do sleep.
constexpr std::size_t sharing_workers = 4;

using Routes = std::vector<std::size_t>;

Routes routes_of(const Plan::Point& point) {
  Routes all = point.routes;
  std::ranges::copy(point.senders, std::back_inserter(all));
  return all;
}

/// Disjoint sets of routes, in which either all or none are realtime.
class Groups {
 public:
  explicit Groups(const Plan& plan) : plan_(plan), parents_(plan.routes.size()) {
    std::ranges::iota(parents_, 0);
  }

  [[nodiscard]] bool is_realtime(std::size_t route) const {
    return plan_.routes[route].priority == Priority::realtime;
  }

  std::size_t of(std::size_t route) {
    while (parents_[route] != route) route = parents_[route] = parents_[parents_[route]];
    return route;
  }

  void join(const Routes& routes) {
    std::array<std::optional<std::size_t>, 2> firsts;
    for (const std::size_t route : routes) {
      std::optional<std::size_t>& first = firsts.at(is_realtime(route) ? 1 : 0);
      first = first.value_or(route);
      parents_[of(route)] = of(*first);
    }
  }

  std::size_t count(bool realtime) {
    std::size_t groups = 0;
    for (std::size_t route = 0; route < parents_.size(); ++route) {
      if (of(route) == route && is_realtime(route) == realtime) ++groups;
    }
    return groups;
  }

 private:
  const Plan& plan_;
  Routes parents_;
};

Groups group_routes(const Plan& plan, const Declarations& declarations) {
  Groups groups(plan);
  Routes dynamic_senders;
  Routes router_receivers;
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    const Plan::Point& point = plan.points[index];
    const PointDeclaration& declared = declarations.points[index];
    Routes routes = routes_of(point);
    for (const std::size_t input : point.static_inputs) {
      std::ranges::copy(plan.points[input].routes, std::back_inserter(routes));
    }
    groups.join(routes);
    if (declared.router_input) std::ranges::copy(routes, std::back_inserter(router_receivers));
    if (declared.router_output && declared.router_output->delivery == Delivery::dynamic) {
      std::ranges::copy(point.senders, std::back_inserter(dynamic_senders));
    }
  }
  if (!dynamic_senders.empty()) {  // They could send to any input router.
    std::ranges::copy(router_receivers, std::back_inserter(dynamic_senders));
    groups.join(dynamic_senders);
  }
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    for (const Plan::Step& step : plan.routes[route].steps) {
      step.for_each_link([&](const Plan::Link& link) {
        if (link.kind == Plan::Link::Kind::route) groups.join({route, link.index});
      });
    }
  }
  return groups;
}

bool can_share(const RouteDeclaration& route) {
  return route.options.fifo != FifoMode::single_threaded &&
         std::ranges::any_of(route.filters, [](const FilterDeclaration& each) {
           return dynamic_cast<const ParallelFilter*>(each.filter.get()) != nullptr;
         });
}

std::size_t count_workers(const Declarations& declarations, const EngineOptions& options,
                          Groups& groups, std::size_t cpus) {
  if (options.workers != 0) return options.workers;
  if (!options.cpus.empty()) return options.cpus.size();

  std::size_t highest_wish = 0;
  for (const RouteDeclaration& route : declarations.routes) {
    highest_wish = std::max(highest_wish, route.options.worker.value_or(0));
  }
  for (const PointDeclaration& point : declarations.points) {
    highest_wish = std::max(highest_wish, wish_of(point).value_or(0));
  }
  const std::size_t wished = std::min(highest_wish, most_workers - 1) + 1;
  if (options.threads == Threads::none) return wished;
  const std::size_t sharing =
      std::ranges::any_of(declarations.routes, can_share) ? sharing_workers : 0;
  const std::size_t useful = groups.count(true) + std::max(groups.count(false), sharing);
  return std::max(wished, std::min({useful, cpus - 1, most_workers}));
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

/// For each worker, whether it is for realtime routes alone. None is if none can be spared.
std::vector<bool> reserve(const Plan& plan, const Declarations& declarations, Groups& groups) {
  std::vector<bool> reserved(plan.workers);
  std::vector<bool> is_wanted(plan.workers);
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    const std::optional<std::size_t> wish = declarations.routes[route].options.worker;
    if (wish && *wish < plan.workers) {
      (groups.is_realtime(route) ? reserved : is_wanted)[*wish] = true;
    }
  }
  const std::size_t ordinary = groups.count(false);
  const std::size_t spare = plan.workers - std::min(ordinary, plan.workers - 1);
  const std::size_t wanted = std::min(groups.count(true), spare);
  const auto count = [&] { return static_cast<std::size_t>(std::ranges::count(reserved, true)); };
  for (std::size_t worker = plan.workers; worker-- > 0 && count() < wanted;) {
    if (!is_wanted[worker]) reserved[worker] = true;
  }
  if (ordinary == 0 || count() == plan.workers) reserved.assign(plan.workers, false);
  return reserved;
}

void place_routes(Plan& plan, const Declarations& declarations, Groups& groups) {
  const std::vector<bool> reserved = reserve(plan, declarations, groups);
  const bool is_divided = std::ranges::contains(reserved, true);
  const auto suits = [&](std::size_t worker, std::size_t route) {
    return !is_divided || reserved[worker] == groups.is_realtime(route);
  };
  std::map<std::size_t, std::size_t> worker_of_group;
  std::vector<std::size_t> load(plan.workers);
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    const std::optional<std::size_t> wish = declarations.routes[route].options.worker;
    if (wish && *wish < plan.workers) {
      worker_of_group.emplace(groups.of(route), *wish);
      ++load[*wish];
    }
  }
  for (const Plan::Point& point : plan.points) {
    for (const std::size_t route : point.kept ? routes_of(point) : Routes()) {
      if (suits(point.worker, route)) worker_of_group.emplace(groups.of(route), point.worker);
    }
  }
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    const RouteDeclaration& declared = declarations.routes[route];
    const std::size_t lightest = std::ranges::min(
        std::views::iota(std::size_t{0}, plan.workers), {},
        [&](std::size_t worker) { return std::pair(!suits(worker, route), load[worker]); });
    const std::size_t worker = worker_of_group.emplace(groups.of(route), lightest).first->second;
    assign(plan, plan.routes[route], declared.origin, declared.options.worker, worker);
    if (!declared.options.worker) ++load[worker];
  }
}

}  // namespace

void place(Plan& plan, const Declarations& declarations, const EngineOptions& options,
           const Plan* former) {
  Groups groups = group_routes(plan, declarations);
  if (former != nullptr) {
    plan.workers = former->workers;
    for (Plan::Point& point : plan.points) {
      if (point.kept) point.worker = former->points[*point.kept].worker;
    }
  } else {
    const std::vector<int> allowed = allowed_cpus();
    plan.workers = count_workers(declarations, options, groups, allowed.size());
    if (plan.workers > most_workers) {
      return plan.refuse(options.origin, {"workers", "an engine has 256 workers at most"});
    }
    if (options.threads == Threads::pinned) choose_cpus(plan, options, allowed);
  }

  place_routes(plan, declarations, groups);
  for (std::size_t index = 0; index < plan.points.size(); ++index) {
    Plan::Point& point = plan.points[index];
    if (point.kept) continue;
    // One that serves others too would bring their work to a realtime worker.
    Routes routes = routes_of(point);
    std::ranges::stable_partition(routes,
                                  [&](std::size_t route) { return !groups.is_realtime(route); });
    const PointDeclaration& declared = declarations.points[index];
    assign(plan, point, declared.origin, wish_of(declared),
           routes.empty() ? 0 : plan.routes[routes[0]].worker);
  }
}

}  // namespace segue
