#pragma once

#include <vector>

#include <segue/engine.hpp>

#include "tools/admin/json.hpp"

/// An engine's state and counters in JSON. docs/counters.md lists the fields.
namespace segue::admin {

struct Reading {
  explicit Reading(const Engine& engine) : counts(engine.cpu_counts()), status(engine.status()) {}

  std::vector<perf::CpuCounts> counts;
  Status status;
};

const char* to_text(State state);

/// An object of `engine`, and the lists `points`, `routes`, `orphans` and `workers`.
Json describe(const Reading& reading);
Json describe(const ComponentStatus& status);
Json describe(const std::vector<OrphanedQueue>& orphans);

/// Null if it is empty.
Json describe(const perf::Distribution& distribution);
perf::Distribution distribution_of(const Json& described);

/// Null if there is no whole.
template <class Number>
Json ratio(Number part, Number whole) {
  return whole > 0 ? Json(static_cast<double>(part) / static_cast<double>(whole)) : Json();
}

}  // namespace segue::admin
