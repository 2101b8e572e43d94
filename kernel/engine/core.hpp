#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include <segue/engine.hpp>

#include "kernel/engine/assembly.hpp"
#include "kernel/engine/crew.hpp"
#include "kernel/engine/plan.hpp"

namespace segue {

struct Legacy;

/// Throws `std::logic_error` inside a filter or callback.
void forbid_on_worker(std::string_view call);

/// The parts of an engine, and their way from start to stop.
class Engine::Core {
 public:
  using Parts = std::vector<Component*>;

  /// How long an operator's change waits for a disk that is slow, or a worker that is busy.
  static constexpr std::chrono::seconds patience{30};

  Core(Declarations& declarations, Plan plan, EngineOptions options);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core() { close(); }

  /// After this, no filter or callback runs.
  void close() noexcept;

  std::size_t poll(std::chrono::nanoseconds wait);
  bool drain(std::chrono::nanoseconds timeout);
  std::size_t stop();
  [[nodiscard]] bool has_store_failed() const;
  [[nodiscard]] bool is_out_of_space() const;

  /// For any thread. It stays the present one for whoever has the `operator_mutex`.
  [[nodiscard]] std::shared_ptr<Assembly> assembly() const;

  // For while no worker runs.
  void assemble(Declarations& declarations, Plan plan, Legacy& legacy);
  void dispose_of_old_assemblies();

  /// Without threads. No lock may be held, as the callback may call the engine.
  void deliver_events();

  /// Keeps the engine from stopping. Throws if it has, or if its store has failed.
  [[nodiscard]] std::shared_lock<std::shared_mutex> keep_running();
  [[nodiscard]] std::shared_lock<std::shared_mutex> keep_as_it_is() {
    return std::shared_lock(lifecycle_);
  }

  // These need one of those locks.

  /// Whether `holds` is true of each part, on its worker.
  bool ask(const Parts& parts, const std::function<bool(Component&)>& holds);
  void tell(const Parts& parts, const std::function<void(Component&)>& action);

  /// First waits up to `stop_timeout` for what they have begun.
  void stop_gently(const Parts& parts);
  void await_farewells(const Parts& parts);

  /// Throws if a worker is held up, as by a filter that hangs.
  void require_answers();

  /// Waits until all that the workers have noted on a track is safe. Returns whether it came to be.
  bool flush(Track track, Crew::Deadline deadline);

  Commons commons;
  const Ticks started = Clock(commons.options.clock).last();
  Crew crew;
  Store* const store;         ///< Null without one.
  std::mutex operator_mutex;  ///< Starting, stopping, reloading and changing a queue take turns.

 private:
  Store* open_store();
  [[nodiscard]] const Assembly::Holdings& holdings(const Worker& worker) const {
    return assembly_->of(worker);
  }
  void order(const std::function<void(const Assembly::Holdings&)>& action);
  bool is_drained(Crew::Deadline deadline);
  [[nodiscard]] std::uint64_t admitted() const;
  [[nodiscard]] bool has_stored_work() const;
  void wind_down_in_memory(Crew::Deadline deadline);
  void wind_down_with_store(Crew::Deadline deadline);
  void sweep();
  void report(Severity severity, std::string text);

  std::shared_mutex lifecycle_;  // Held alone by stop(), and shared by calls that need the workers.
  std::atomic<bool> stopped_ = false;
  std::size_t left_over_ = 0;

  // Any thread may be the last to let go of an assembly, but ending it touches the workers.
  mutable std::mutex assembly_mutex_;
  std::vector<std::unique_ptr<Assembly>> old_assemblies_;
  std::shared_ptr<Assembly> assembly_;  // It changes only while no worker runs.
};

}  // namespace segue
