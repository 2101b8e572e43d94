#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <segue/engine_options.hpp>

#include "kernel/message/ids.hpp"
#include "kernel/routing/budget.hpp"
#include "kernel/routing/error_queue.hpp"
#include "kernel/runtime/clock.hpp"
#include "kernel/runtime/cpus.hpp"
#include "kernel/runtime/events.hpp"

namespace segue {

/// What all the workers of one engine share.
struct Commons {
  Commons(EngineOptions engine_options, std::size_t workers)
      : options(std::move(engine_options)),
        ids(Ids::source(Clock(options.clock).wall_ns())),
        errors(options.error_queue_bytes),
        events(options.on_event, workers + 1, options.threads) {}

  const EngineOptions options;
  const std::vector<int> unpinned_cpus = allowed_cpus();  ///< For helper threads.
  const Ids::Source ids;

  // By `Envelope::input`, and filled before any worker runs.
  Budgets budgets;
  std::vector<std::optional<Key>> sieves;  ///< See `Input::declare_sieve`.

  ErrorQueue errors;
  Events events;  ///< Each worker sends as its index, and the engine as the number after.
};

}  // namespace segue
