#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <segue/declarations.hpp>
#include <segue/engine_options.hpp>
#include <segue/problem.hpp>

#include "kernel/engine/name_index.hpp"

namespace segue {

/// A topology that has been checked, with names resolved to indices and every component placed on
/// a worker. Points and routes keep the indices of their declarations.
struct Plan {
  struct Component {
    std::string name;  ///< As `#Locker/Folder/Name`.
    std::vector<std::string> former_names;
    bool usable = true;
    std::size_t worker = 0;
    Startup startup = Startup::third;
    bool only_if_previously_running = false;
    std::vector<std::string> unread_settings;
  };

  /// The routes of one priority, where an output has several.
  struct Tier {
    std::string name;  ///< The same whenever the routes are.
    std::vector<std::size_t> senders;
  };

  struct Point : Component {
    std::uint32_t locker = 0;
    Mode mode = Mode::unknown;
    bool is_router = false;
    bool passes_on = false;
    std::string target;                      ///< Of an input router.
    std::vector<std::size_t> routes;         ///< That take from it.
    std::vector<std::size_t> senders;        ///< The routes that give to it.
    std::vector<std::size_t> static_inputs;  ///< The input routers of its static destination.
    std::vector<Tier> tiers;

    std::string identity;             ///< All that its drivers are made of, if that is known.
    std::optional<std::size_t> kept;  ///< The point of the former plan whose drivers it keeps.
  };

  /// Where a connector leads.
  struct Link {
    enum class Kind : std::uint8_t { filter, output, route };
    Kind kind = Kind::filter;
    std::size_t index = 0;
    std::size_t filter = 0;  ///< In that route.
    auto operator<=>(const Link&) const = default;
  };
  using Links = std::vector<Link>;

  struct Step {
    std::string name;
    Links next;
    Links on_error;
    std::vector<Links> cases;
    bool is_entered = false;  ///< By a cross-route connector.

    template <class Visit>
    void for_each_link(Visit visit) const {  // NOLINT(misc-no-recursion): as deep as its caller
      for (const Link& link : next) visit(link);
      for (const Link& link : on_error) visit(link);
      for (const Links& links : cases) {
        for (const Link& link : links) visit(link);
      }
    }
  };

  struct Route : Component {
    Priority priority = Priority::normal;
    Links entry;
    std::vector<Step> steps;
    std::vector<std::size_t> order;                        ///< Each step after all that lead to it.
    std::shared_ptr<const detail::Repertoire> repertoire;  ///< If its filters ask for fields.
  };

  std::vector<Point> points;
  std::vector<Route> routes;
  NameIndex point_index;
  NameIndex route_index;
  std::size_t workers = 1;
  std::vector<int> cpus;  ///< One for each worker.

  std::vector<Problem> problems;
  bool can_run = true;  ///< False if a problem goes beyond single components.

  /// As `NameIndex::suggest`. That reads every name, and one misspelt folder can be in thousands of
  /// routes, so only the first problems get one.
  [[nodiscard]] std::string suggest_point(std::string_view locker, std::string_view reference,
                                          std::vector<std::string_view> others = {}) const {
    return problems.size() < 100 ? point_index.suggest(locker, reference, std::move(others)) : "";
  }

  /// Records a problem that makes one component unusable.
  void blame(Component& component, const Origin& origin, Problem problem) {
    component.usable = false;
    // A setting that could not be read would otherwise be reported again, as missing.
    if (std::ranges::contains(component.unread_settings, problem.setting)) return;
    problem.component = component.name;
    problems.push_back(locate(std::move(problem), origin));
  }

  /// Records a problem that keeps the whole engine from running.
  void refuse(const Origin& origin, Problem problem) {
    can_run = false;
    problems.push_back(locate(std::move(problem), origin));
  }
};

std::vector<Problem> check_throttle(const Plan::Point& point, Direction direction,
                                    const ThrottleOptions& throttle);

/// For a reload, `former` is the plan that is running.
Plan make_plan(const Declarations& declarations, const EngineOptions& options,
               const Plan* former = nullptr);

}  // namespace segue
