#include "kernel/engine/route_plan.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <segue/text.hpp>

namespace segue {
namespace {

/// A message takes a stack frame for each filter on its way.
constexpr std::size_t most_filters = 1000;

using Link = Plan::Link;

class RoutePlanner {
 public:
  RoutePlanner(Plan& plan, std::size_t index, const Declarations& declarations,
               const NameIndex& points)
      : plan_(plan),
        index_(index),
        route_(plan.routes[index]),
        declared_(declarations.routes[index]),
        declarations_(declarations),
        points_(points) {}

  void run() {
    if (declared_.inputs.empty()) blame(declared_.origin, "inputs", "the route has no inputs");
    for (const std::string& name : declared_.inputs) {
      attach(name, Mode::input, declared_.origin, "inputs");
    }
    if (declared_.filters.size() > most_filters) {
      return blame(declared_.origin, "filter", "a route has 1,000 filters at most");
    }

    std::vector<Link> outputs;
    for (const std::string& name : declared_.outputs) {
      add_output(outputs, name, declared_.origin, "outputs");
    }
    name_steps();
    connect_steps(outputs);
    route_.entry = route_.steps.empty() ? outputs : std::vector<Link>{{Link::Kind::filter, 0}};
    if (route_.usable) check_paths();
  }

 private:
  void blame(const Origin& origin, std::string setting, std::string cause) {
    plan_.blame(route_, origin, {std::move(setting), std::move(cause)});
  }

  std::optional<std::size_t> attach(const std::string& name, Mode mode, const Origin& origin,
                                    const std::string& setting) {
    const std::optional<std::size_t> point = points_.find(declared_.locker, name);
    const std::string quoted = text::quote(name);
    if (!point) {
      std::vector<std::string_view> filters;
      filters.reserve(route_.steps.size());
      for (const Plan::Step& step : route_.steps) filters.push_back(step.name);
      blame(origin, setting,
            text::join("there is no ", filters.empty() ? "point" : "filter or point", " named ",
                       quoted, points_.suggest(declared_.locker, name, filters)));
      return std::nullopt;
    }
    const PointDeclaration& declared = declarations_.points[*point];
    if (names::folded(declared.locker) != names::folded(declared_.locker)) {
      blame(origin, setting, quoted + " is in another locker, which only a router can reach");
      return std::nullopt;
    }
    if (declared.mode != mode && declared.mode != Mode::unknown) {
      blame(origin, setting,
            quoted + (mode == Mode::input ? " is an output, not an input"
                                          : " is an input, not an output"));
      return std::nullopt;
    }
    std::vector<std::size_t>& routes = plan_.points[*point].routes;
    if (routes.empty() || routes.back() != index_) routes.push_back(index_);
    return point;
  }

  static void add_once(std::vector<Link>& links, Link link) {
    if (std::ranges::find(links, link) == links.end()) links.push_back(link);
  }

  void add_output(std::vector<Link>& links, const std::string& name, const Origin& origin,
                  const std::string& setting) {
    if (const auto point = attach(name, Mode::output, origin, setting)) {
      add_once(links, {Link::Kind::output, *point});
    }
  }

  void name_steps() {
    for (const auto& [filter, options] : declared_.filters) {
      const std::size_t step = route_.steps.size();
      route_.steps.emplace_back().name = options.name.empty() ? text::join(step + 1) : options.name;
      if (!filter && declared_.problems.empty()) blame(options.origin, "", "a filter is null");
      if (!options.name.empty() && !filters_.emplace(names::folded(options.name), step).second) {
        blame(options.origin, "name", "two filters are named " + text::quote(options.name));
      }
    }
  }

  std::vector<Link> resolve(const std::vector<std::string>& names, const Origin& origin,
                            const std::string& setting) {
    std::vector<Link> links;
    for (const std::string& name : names) {
      if (const auto filter = filters_.find(names::folded(name)); filter != filters_.end()) {
        add_once(links, {Link::Kind::filter, filter->second});
      } else {
        add_output(links, name, origin, setting);
      }
    }
    return links;
  }

  void connect_steps(const std::vector<Link>& outputs) {
    for (std::size_t index = 0; index < route_.steps.size(); ++index) {
      const FilterOptions& options = declared_.filters[index].options;
      Plan::Step& step = route_.steps[index];
      step.on_error = resolve(options.on_error, options.origin, "on_error");
      if (!options.to.empty()) {
        step.next = resolve(options.to, options.origin, "to");
      } else if (index + 1 < route_.steps.size()) {
        step.next = {{Link::Kind::filter, index + 1}};
      } else {
        step.next = outputs;
      }
    }
    const bool ends_in_outputs =
        declared_.filters.empty() || declared_.filters.back().options.to.empty();
    if (ends_in_outputs && declared_.outputs.empty()) {
      blame(declared_.origin, "outputs", "the route has no outputs");
    }
  }

  enum class Visit : std::uint8_t { not_yet, under_way, done };

  void check_paths() {
    std::vector<Visit> visits(route_.steps.size());
    visit(route_.entry, visits);
    for (std::size_t step = 0; step < visits.size(); ++step) {
      if (visits[step] == Visit::not_yet) blame_step(step, "is never reached");
    }
  }

  void visit(const std::vector<Link>& links,  // NOLINT(misc-no-recursion): see most_filters
             std::vector<Visit>& visits) {
    for (const auto [kind, step] : links) {
      if (kind != Link::Kind::filter || visits[step] == Visit::done) continue;
      if (std::exchange(visits[step], Visit::under_way) == Visit::under_way) {
        blame_step(step, "leads back to itself");
        continue;
      }
      visit(route_.steps[step].next, visits);
      visit(route_.steps[step].on_error, visits);
      visits[step] = Visit::done;
    }
  }

  void blame_step(std::size_t step, std::string_view cause) {
    blame(declared_.filters[step].options.origin, "",
          text::join("filter ", text::quote(route_.steps[step].name), " ", cause));
  }

  Plan& plan_;
  std::size_t index_;
  Plan::Route& route_;
  const RouteDeclaration& declared_;
  const Declarations& declarations_;
  const NameIndex& points_;
  std::unordered_map<std::string, std::size_t> filters_;
};

}  // namespace

void plan_route(Plan& plan, std::size_t index, const Declarations& declarations,
                const NameIndex& points) {
  RoutePlanner(plan, index, declarations, points).run();
}

}  // namespace segue
