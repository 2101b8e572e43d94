#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/engine/name_index.hpp"
#include "kernel/engine/plan.hpp"
#include "kernel/routing/directory.hpp"
#include "kernel/routing/input.hpp"
#include "kernel/routing/output.hpp"
#include "kernel/routing/route.hpp"

namespace segue {

/// The live routes and points of a plan, wired together. Its shape does not change once built.
class Assembly {
 public:
  /// A route or point as the user knows it.
  struct Named {
    std::string name;
    bool usable = true;
    std::vector<Component*> parts{};  ///< None for an input router, maybe many for an output one.
    std::optional<std::uint32_t> directory_entry{};
  };

  /// Takes the filters and callbacks out of `declarations`.
  Assembly(Declarations& declarations, const Plan& plan,
           const std::vector<std::unique_ptr<Worker>>& workers);

  /// These throw `std::invalid_argument`. Where a route and a point share a name, `find` takes
  /// `route:` or `point:` before it.
  [[nodiscard]] const Named& find_point(std::string_view name) const;
  [[nodiscard]] const Named& find(std::string_view name) const;

  [[nodiscard]] ComponentStatus status_of(const Named& named) const;

  [[nodiscard]] const std::vector<Named>& named_points() const noexcept { return named_points_; }
  [[nodiscard]] const std::vector<Named>& named_routes() const noexcept { return named_routes_; }

  /// What one worker owns.
  struct Holdings {
    std::vector<std::unique_ptr<Route>> routes;
    std::vector<std::unique_ptr<Output>> outputs;
    std::vector<std::unique_ptr<Input>> inputs;
  };
  [[nodiscard]] const Holdings& of(const Worker& worker) const { return holdings_[worker.index()]; }

 private:
  class Builder;

  std::optional<Directory> directory_;
  std::vector<Holdings> holdings_;
  std::vector<Named> named_points_;
  std::vector<Named> named_routes_;
  NameIndex point_index_;
  NameIndex route_index_;
};

}  // namespace segue
