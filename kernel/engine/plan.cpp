#include "kernel/engine/plan.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include <segue/text.hpp>

#include "kernel/engine/field_plan.hpp"
#include "kernel/engine/placement.hpp"
#include "kernel/engine/route_plan.hpp"
#include "kernel/routing/loop_guard.hpp"
#include "kernel/routing/names.hpp"
#include "kernel/routing/throttle.hpp"

namespace segue {
namespace {

/// Envelopes and the directory number inputs and lockers in 16 bits.
constexpr std::size_t most_inputs = std::numeric_limits<std::uint16_t>::max();
constexpr std::size_t most_lockers = std::numeric_limits<std::uint16_t>::max();
constexpr std::size_t greatest_budget = std::size_t{1} << 50;

std::vector<Problem> check_age(std::optional<std::chrono::nanoseconds> max_age) {
  if (!max_age || max_age->count() > 0) return {};
  return {{"max_age", "max_age must be longer than zero"}};
}

class Planner {
 public:
  Planner(const Declarations& declarations, const EngineOptions& options, const Plan* former)
      : declarations_(declarations), options_(options), former_(former) {}

  Plan run() && {
    check_options();
    for (const PointDeclaration& point : declarations_.points) add_point(point);
    claim_targets();
    for (const RouteDeclaration& route : declarations_.routes) add_route(route);
    plan_routes(plan_, declarations_);
    plan_fields(plan_, declarations_);
    follow_renames(plan_.points, declarations_.points, plan_.point_index);
    follow_renames(plan_.routes, declarations_.routes, plan_.route_index);
    for (std::size_t point = 0; point < plan_.points.size(); ++point) {
      if (declarations_.points[point].router_output) resolve_static_destination(point);
      divide_into_tiers(plan_.points[point]);
      identify(plan_.points[point], declarations_.points[point]);
    }
    if (inputs_ > most_inputs || lockers_.size() > most_lockers) {
      plan_.refuse(options_.origin, {.cause = "an engine has 65,535 inputs and lockers at most"});
    }
    place(plan_, declarations_, options_, former_);
    return std::move(plan_);
  }

 private:
  void check_options() {
    const auto refuse = [this](std::string setting, std::string cause) {
      plan_.refuse(options_.origin, {std::move(setting), std::move(cause)});
    };
    if (options_.max_router_sends > LoopGuard::greatest_limit) {
      refuse("max_router_sends", "max_router_sends must be 1,000,000 at most");
    }
    if (options_.batch_size < 1 || options_.batch_size > 1024) {
      refuse("batch_size", "batch_size must be from 1 to 1,024");
    }
    if (options_.clock != nullptr && options_.threads != Threads::none) {
      refuse("clock", "a manual clock needs Threads::none");
    }
    if (options_.memory == nullptr) refuse("memory", "the memory resource is null");
  }

  void name(Plan::Component& component, const Declaration& declared, NameIndex& index,
            std::size_t number, std::string_view kind) {
    component.name = names::absolute(declared.locker, "") + std::string(text::trim(declared.name));
    std::ranges::replace(component.name, '\\', '/');
    const auto blame = [&](Problem problem) {
      plan_.blame(component, declared.origin, std::move(problem));
    };
    std::ranges::for_each(declared.problems, blame);
    for (const Problem& problem : declared.problems) {
      if (!problem.setting.empty()) component.unread_settings.push_back(problem.setting);
    }
    component.startup = declared.startup;
    component.only_if_previously_running = declared.only_if_previously_running;
    if (declared.only_if_previously_running && declared.startup == Startup::manual) {
      blame({"only_if_previously_running",
             "only_if_previously_running makes no sense with a manual startup, which always waits "
             "for an operator"});
    }
    if (const auto flaw = names::flaw_in_word(declared.locker)) {
      blame({"locker", "the locker's name " + *flaw});
    } else if (const auto own_flaw = names::flaw_in_path(declared.name)) {
      blame({"name", "the name " + *own_flaw});
    } else if (!index.add(component.name, number)) {
      blame({"name", text::join("another ", kind, " of this locker has this name already")});
    }
  }

  template <class Components, class Declared>
  void follow_renames(Components& components, const Declared& declared, const NameIndex& present) {
    std::set<std::string> claimed;
    for (std::size_t index = 0; index < components.size(); ++index) {
      const Declaration& declaration = declared[index];
      for (const std::string& former : declaration.renamed_from) {
        std::string name = names::absolute(declaration.locker, former);
        if (present.find(declaration.locker, former) ||
            !claimed.insert(names::folded(name)).second) {
          plan_.blame(components[index], declaration.origin,
                      {"renamed_from", "renamed_from has " + text::quote(former) +
                                           ", which is still a name, or is claimed twice"});
        } else {
          components[index].former_names.push_back(std::move(name));
        }
      }
    }
  }

  void add_point(const PointDeclaration& declared) {
    Plan::Point& point = plan_.points.emplace_back();
    name(point, declared, plan_.point_index, plan_.points.size() - 1, "point");
    point.locker = lockers_.emplace(names::folded(declared.locker), lockers_.size()).first->second;
    point.mode = declared.mode;
    point.is_router = declared.router_input || declared.router_output;
    point.passes_on = declared.passes_on();
    for (Problem& problem : problems_of(point, declared)) {
      plan_.blame(point, declared.origin, std::move(problem));
    }
    if (has_input(declared.mode) && declared.drivers.acknowledges && !options_.store) {
      plan_.blame(point, declared.origin,
                  {"ack",
                   "this input acknowledges messages, so EngineOptions::store must say "
                   "where they are kept: journal::store(...), or in_memory to accept that "
                   "a crash loses some"});
    }
    if (has_input(declared.mode)) claim_sources(point, declared);
    if (has_input(declared.mode) && !point.is_router) ++inputs_;
  }

  void claim_sources(Plan::Point& point, const PointDeclaration& declared) {
    for (const std::string& source : declared.drivers.sources) {
      const auto [reader, is_first] = readers_.emplace(source, point.name);
      if (is_first) continue;
      return plan_.blame(
          point, declared.origin,
          {"", text::join(reader->second, " already reads ", text::printable(source))});
    }
  }

  static std::vector<Problem> problems_of(const Plan::Point& point,
                                          const PointDeclaration& declared) {
    std::vector<Problem> problems = declared.drivers.problems;
    const auto add = [&](std::vector<Problem> more) {
      std::ranges::move(more, std::back_inserter(problems));
    };
    add(check_throttle(point, Direction::in, declared.input.throttle));
    add(check_throttle(point, Direction::out, declared.output.throttle));
    add(check_age(declared.output.max_age));
    if (declared.output.continue_routing && declared.mode != Mode::output) {
      add({{"continue_routing", "continue_routing is for points in output mode"}});
    }
    if (declared.input.memory_budget == 0 || declared.input.memory_budget > greatest_budget) {
      add({{"memory_budget", "memory_budget must be from 1 byte to 1 PiB"}});
    }
    if (declared.router_output) add(check(declared.router_output->retry, "retry"));

    const bool has_driver =
        point.is_router || (declared.mode != Mode::unknown &&
                            (!has_input(declared.mode) || declared.drivers.make_input) &&
                            (!has_output(declared.mode) || declared.drivers.make_output));
    if (!has_driver && declared.problems.empty() && problems.empty()) {
      add({{"mode", "this type of point does not work in this mode"}});
    }
    return problems;
  }

  /// A running holder keeps its name, and otherwise the first to be declared.
  void claim_targets() {
    std::vector<std::size_t> claimants;
    for (std::size_t index = 0; index < plan_.points.size(); ++index) {
      const std::optional<RouterInputOptions>& router = declarations_.points[index].router_input;
      if (!router || !plan_.points[index].usable) continue;
      plan_.points[index].target = text::trim(router->target);
      claimants.push_back(index);
    }
    std::ranges::stable_partition(claimants, [this](std::size_t index) {
      const Plan::Point& point = plan_.points[index];
      const std::optional<std::size_t> before = find_former(point);
      return before && former_->points[*before].usable &&
             former_->points[*before].target == point.target;
    });
    for (const std::size_t index : claimants) claim_target(index);
  }

  [[nodiscard]] std::optional<std::size_t> find_former(const Plan::Point& point) const {
    return former_ != nullptr ? former_->point_index.find("", point.name) : std::nullopt;
  }

  void claim_target(std::size_t index) {
    const PointDeclaration& declared = declarations_.points[index];
    const auto& [target, claim] = declared.router_input.value();
    const auto blame = [&](std::string cause) {
      plan_.blame(plan_.points[index], declared.origin, {"target", std::move(cause)});
    };
    if (target.empty()) {
      if (claim == TargetClaim::unique) blame("a unique target needs a target name");
      return;
    }
    if (const auto flaw = names::flaw_in_word(target)) return blame("the target name " + *flaw);

    std::vector<std::size_t>& holders = targets_[names::folded(target)];
    if (!holders.empty()) {
      const std::string& holder = plan_.points[holders[0]].name;
      if (declarations_.points[holders[0]].router_input.value().claim == TargetClaim::unique) {
        return blame(
            text::join(holder, " has claimed the target ", text::quote(target), " as unique"));
      }
      if (claim == TargetClaim::unique) {
        return blame(text::join("the target ", text::quote(target), " cannot be unique: ", holder,
                                " has it already"));
      }
    }
    holders.push_back(index);
  }

  void add_route(const RouteDeclaration& declared) {
    Plan::Route& route = plan_.routes.emplace_back();
    name(route, declared, plan_.route_index, plan_.routes.size() - 1, "route");
    route.priority = declared.options.priority;
    for (Problem& problem : check_age(declared.options.max_age)) {
      plan_.blame(route, declared.origin, std::move(problem));
    }
  }

  void divide_into_tiers(Plan::Point& point) const {
    std::map<Priority, std::vector<std::size_t>> by_priority;
    for (const std::size_t route : point.senders) {
      by_priority[plan_.routes[route].priority].push_back(route);
    }
    if (by_priority.size() < 2) return;
    for (auto& [priority, senders] : by_priority) {
      std::size_t hash = 0;  // If another build hashes otherwise, the queues are only merged.
      for (const std::size_t route : senders) {
        hash += std::hash<std::string>()(names::folded(plan_.routes[route].name));
      }
      point.tiers.push_back({text::join("routes ", std::hex, hash), std::move(senders)});
    }
  }

  void identify(Plan::Point& point, const PointDeclaration& declared) const {
    if (!point.usable || declared.drivers.identity.empty()) return;
    point.identity = text::join(point.name, '\n', static_cast<int>(point.mode), '\n',
                                declared.input.memory_budget, '\n', declared.drivers.identity);
    const std::optional<std::size_t> before = find_former(point);
    if (!before || former_->points[*before].identity != point.identity) return;
    const std::size_t worker = former_->points[*before].worker;
    const auto was_known = [&](const std::string& name) {
      return std::ranges::contains(former_->points[*before].former_names, name);
    };
    if (wish_of(declared).value_or(worker) == worker &&
        std::ranges::all_of(point.former_names, was_known)) {
      point.kept = before;
    }
  }

  void resolve_static_destination(std::size_t index) {
    const PointDeclaration& declared = declarations_.points[index];
    const RouterOutputOptions& router = declared.router_output.value();
    Plan::Point& point = plan_.points[index];
    const auto blame = [&](std::string cause) {
      plan_.blame(point, declared.origin, {"static_destination", std::move(cause)});
    };
    const bool is_needed = router.delivery == Delivery::static_destination ||
                           router.on_missing == Fallback::static_destination ||
                           router.on_invalid == Fallback::static_destination;
    if (is_needed && router.static_destination.empty()) blame("static_destination is missing");

    for (const std::string& reference : router.static_destination) {
      const std::string said = "the static destination " + text::quote(reference);
      if (const std::string folded = names::folded(reference); folded.starts_with('@')) {
        if (const auto flaw = names::flaw_in_word(folded.substr(1))) blame(said + " " + *flaw);
        std::ranges::copy(targets_[folded.substr(1)], std::back_inserter(point.static_inputs));
      } else if (const auto input = plan_.point_index.find(declared.locker, reference); !input) {
        blame(said + " does not exist" + plan_.suggest_point(declared.locker, reference));
      } else if (!plan_.points[*input].usable) {
        blame(said + " could not be configured");
      } else if (!declarations_.points[*input].router_input) {
        blame(said + " is not an input router");
      } else if (plan_.points[*input].routes.empty()) {
        blame(said + " is not attached to any route");
      } else {
        point.static_inputs.push_back(*input);
      }
    }
  }

  const Declarations& declarations_;
  const EngineOptions& options_;
  const Plan* former_;
  Plan plan_;
  std::map<std::string, std::string> readers_;  // By source.
  std::size_t inputs_ = 0;
  std::map<std::string, std::uint32_t> lockers_;
  std::map<std::string, std::vector<std::size_t>> targets_;
};

}  // namespace

std::vector<Problem> check_throttle(const Plan::Point& point, Direction direction,
                                    const ThrottleOptions& throttle) {
  const bool is_in = direction == Direction::in;
  const std::string setting = is_in ? "throttle_in" : "throttle_out";
  const auto object = [&](const char* why) {
    return std::vector<Problem>{{setting, setting + why}};
  };
  if (!is_limited(throttle)) return check(throttle, setting);
  if (point.is_router && point.mode == Mode::input) {
    return object(
        " is not possible on an input router, as messages go straight to its routes; set "
        "throttle_out on the output router that sends to it");
  }
  if (is_in && point.mode == Mode::out_in) {
    return object(
        " is not possible in out-in mode, as each response must be read; set throttle_out");
  }
  if (is_in && point.passes_on) {
    return object(
        " is not possible with continued routing, which takes in what the point has sent; set "
        "throttle_out");
  }
  if (!is_in && point.mode == Mode::in_out) {
    return object(" is not possible in in-out mode, as each reply is waited for; set throttle_in");
  }
  if (is_in && point.mode == Mode::output) {
    return object(" is for inputs; an output has throttle_out");
  }
  if (!is_in && point.mode == Mode::input) {
    return object(" is for outputs; an input has throttle_in");
  }
  return check(throttle, setting);
}

Plan make_plan(const Declarations& declarations, const EngineOptions& options, const Plan* former) {
  return Planner(declarations, options, former).run();
}

}  // namespace segue
