#pragma once

#include <segue/engine.hpp>

#include "tools/admin/json.hpp"

/// An engine's state and counters in JSON. docs/counters.md lists the fields.
namespace segue::admin {

/// An object of `engine`, and the lists `points`, `routes`, `orphans` and `workers`.
Json describe(const Engine& engine);
Json describe(const ComponentStatus& status);

/// Null if it is empty.
Json describe(const perf::Distribution& distribution);
perf::Distribution distribution_of(const Json& described);

}  // namespace segue::admin
