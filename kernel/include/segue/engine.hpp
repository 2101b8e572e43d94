#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/consumer.hpp>
#include <segue/engine_options.hpp>
#include <segue/graph.hpp>
#include <segue/perf/cpu_counters.hpp>
#include <segue/problem.hpp>
#include <segue/producer.hpp>
#include <segue/queue.hpp>
#include <segue/status.hpp>
#include <segue/topology.hpp>

namespace segue {

/// Every problem that making an engine would find. Starts nothing and opens nothing.
std::vector<Problem> check(const Topology& topology, const EngineOptions& options = {});

/// What would run, but is likely a mistake: static cycles, unused points, and the like.
std::vector<Problem> warnings(const Topology& topology, const EngineOptions& options = {});

/// What starting does about a failed message that has stopped a route and is still unresolved.
enum class Unresolved : std::uint8_t { refuse, skip };

/// Runs a topology, from construction until `stop` or destruction.
///
/// Any thread may call any member. The exceptions are `poll`, `drain`, `start`, `stop`, `reload`,
/// `connections`, `inject` and the `set_` calls: they throw `std::logic_error` inside a filter or
/// callback, and in an engine without threads only one thread at a time may be in any of them, in
/// `backup` or in a member of a `Queue`.
///
/// A name is `Folder/Name` in the locker `Main`, or `#Locker/Folder/Name`. One that names nothing
/// suitable throws `std::invalid_argument`.
class Engine {
 public:
  /// Returns after the last start-up level. Throws `SetupError`, or `std::runtime_error` if the
  /// store cannot be opened.
  explicit Engine(Topology topology, EngineOptions options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] Producer producer(std::string_view inlet);
  [[nodiscard]] Consumer consumer(std::string_view outlet);

  /// For an engine without threads: does a bounded amount of work, and returns how much. If there
  /// is none, it first sleeps for up to `wait`.
  std::size_t poll(std::chrono::nanoseconds wait = {});

  /// For an engine without threads, on the thread that polls: how long until its next timer is due.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> time_to_next_timer() const;

  /// Waits until every message sent so far has been delivered, dropped or failed. Returns whether
  /// that happened in time.
  bool drain(std::chrono::nanoseconds timeout);

  /// Stops or starts one route or point. Messages for a stopped one wait in its queue. An output
  /// first waits up to `stop_timeout` for the answers to what it has sent.
  void stop(std::string_view component);
  void start(std::string_view component, Unresolved unresolved = Unresolved::refuse);

  // These hold until the next reload.
  void set_throttle(std::string_view point, Direction direction, const ThrottleOptions& throttle);
  void set_priority(std::string_view route, Priority priority);

  /// Runs another topology in place of this one. Messages follow the names of their routes and
  /// outputs, in order. Points whose type and settings are the same keep their connections,
  /// producers and consumers. Throws `SetupError` for any problem, and then changes nothing.
  void reload(Topology topology);

  /// Closes the inputs, waits up to `stop_timeout` for messages under way, and ends the workers.
  /// With a store, that is only for what outputs have sent already, and the rest stays queued for
  /// the next run. Without one, the rest goes to the error queue; returns how many that was.
  std::size_t stop();

  /// Whether the store has failed, which only a new engine can get over.
  [[nodiscard]] bool has_failed() const;

  /// Each reads the counters, and neither waits for a worker nor holds one up.
  [[nodiscard]] Status status() const;
  [[nodiscard]] ComponentStatus status(std::string_view component) const;

  /// For each worker, since it started. Reading interrupts it for some microseconds.
  [[nodiscard]] std::vector<perf::CpuCounts> cpu_counts() const;

  /// Routes. For an output router those of its static destination, for an input router those that
  /// send to it statically, and for another point those that it is attached to.
  [[nodiscard]] std::vector<std::string> uses(std::string_view point) const;

  /// Oldest first. It waits for the point's worker.
  [[nodiscard]] std::vector<ConnectionStatus> connections(std::string_view point) const;

  [[nodiscard]] Graph graph() const;

  /// With a store: makes a new message where `Queue::redirect` would send one, and returns its id
  /// once it is safe. With `Direction::in`, a point that also sends gives it to its routes instead.
  MessageId inject(std::string_view component, Direction direction, std::string_view body,
                   std::span<const Property> properties = {});

  [[nodiscard]] Queue errors() const;
  [[nodiscard]] Queue held() const;

  /// The queue of a route or an output, or one of `Status::orphans`.
  [[nodiscard]] Queue queue(std::string_view component) const;

  /// Copies the store, as it is at one moment, to a directory that another engine can open.
  void backup(const std::filesystem::path& directory) const;

  class Core;

 private:
  std::unique_ptr<Core> core_;
};

}  // namespace segue
