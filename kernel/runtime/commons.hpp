#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <segue/engine_options.hpp>

#include "kernel/message/ids.hpp"
#include "kernel/routing/budget.hpp"
#include "kernel/runtime/chores.hpp"
#include "kernel/runtime/clock.hpp"
#include "kernel/runtime/cpus.hpp"
#include "kernel/runtime/events.hpp"
#include "kernel/runtime/stragglers.hpp"
#include "kernel/store/memory_shelf.hpp"
#include "kernel/store/store.hpp"

namespace segue {

/// The error queue or the hold queue.
struct Aside {
  const char* title;
  Label label = 0;      ///< With a store.
  MemoryShelf shelf{};  ///< Without one.
};

/// What all the workers of one engine share.
struct Commons {
  Commons(EngineOptions engine_options, std::size_t workers)
      : options(std::move(engine_options)),
        ids(Ids::source(Clock(options.clock).wall_ns())),
        chores(workers),
        events(options.on_event, workers + 2, options.threads) {}

  /// Returns the new input's `Envelope::input`.
  std::uint16_t add_input(std::string name, std::size_t memory_budget, Doorbell& bell) {
    budgets.push_back(std::make_unique<Budget>(memory_budget, bell));
    sieves.emplace_back();
    input_names.push_back(std::move(name));
    return static_cast<std::uint16_t>(budgets.size() - 1);
  }

  const EngineOptions options;
  const std::vector<int> unpinned_cpus = allowed_cpus();  ///< For helper threads.
  const Ids::Source ids;

  // By `Envelope::input`, and added to only while no worker runs.
  Budgets budgets;
  std::vector<std::optional<Key>> sieves;  ///< See `Input::declare_sieve`.
  std::vector<std::string> input_names;
  std::uint16_t stored_input = 0;  ///< Of messages that come from a store or an operator.

  /// A stop has waited long enough by then, and a filter that can put off its call should.
  std::atomic<std::chrono::steady_clock::time_point> patience_ends{
      std::chrono::steady_clock::time_point::max()};

  bool has_launched = false;  ///< Then whatever makes a driver holds up every worker.
  Stragglers stragglers;
  Chores chores;
  Aside errors{"error queue"};
  Aside held{"hold queue"};

  /// Each worker sends as its index. The engine and then the store have the numbers after.
  Events events;
  std::unique_ptr<Store> store;  ///< Null without one.
};

}  // namespace segue
