#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <segue/declarations.hpp>
#include <segue/message.hpp>
#include <segue/perf/counters.hpp>
#include <segue/perf/distribution.hpp>
#include <segue/queue.hpp>

/// Plain values, which any threads may read while none changes them.
namespace segue {

/// Stores keep these numbers.
enum class State : std::uint8_t {
  stopped,
  running,
  failed,   ///< Stopped in error. It keeps its queue and can be started again.
  skipped,  ///< Could not be configured. Messages for it wait in its queue.
};

struct FilterStatus {
  std::string name{};  ///< Or its number in the route.
  perf::Calls<> calls{};
};

struct ComponentStatus {
  std::string name{};  ///< As `#Locker/Folder/Name`.
  ComponentKind kind = ComponentKind::point;
  State state = State::stopped;
  std::string cause{};    ///< Why it has failed, if it has.
  MessageId blocker = 0;  ///< The failed message that has stopped a route with `stop_on_error`.
  std::size_t worker = 0;
  Priority priority = Priority::normal;  ///< Of a route.
  ThrottleOptions throttle_in{};
  ThrottleOptions throttle_out{};
  std::uint64_t queued = 0;       ///< Messages waiting in a route or output.
  std::uint64_t gathered = 0;     ///< Those of them that are in an open batch.
  std::uint64_t admitted = 0;     ///< Of a point's messages, those that came from outside.
  std::uint64_t budget_used = 0;  ///< Bytes that an input's messages hold.
  std::uint16_t port = 0;         ///< Where a server listens, also when port 0 was asked for.
  perf::Traffic<> traffic{};
  perf::Incidents<> incidents{};
  perf::Wire<> wire{};

  /// How long ago the first of the queued messages came into the engine. Empty if there is none, or
  /// it has not been read from the store yet.
  std::optional<std::chrono::nanoseconds> oldest{};

  // These begin anew when a reload replaces the component.

  std::uint64_t turns = 0;  ///< Of a route. Each is one batch of messages.
  std::vector<FilterStatus> filters{};
  perf::Calls<> callback{};         ///< Of an outlet.
  perf::Distribution latency_ns{};  ///< Of an output: from admission to delivery, sampled.
};

struct ConnectionStatus {
  std::string peer{};
  std::chrono::nanoseconds age{};
  std::uint64_t pending_bytes = 0;  ///< Received and not yet admitted.
  bool is_at_gate = false;  ///< A whole message waits for the throttle, the budget or the disk.
};

struct WorkerStatus {
  std::optional<int> cpu{};  ///< Empty in an engine without threads.
  perf::Work<> work{};
  perf::Distribution batch_sizes{};  ///< The messages that a poll took in, if it took any.
};

enum class StoreState : std::uint8_t {
  working,
  low_on_space,  ///< Inputs are paused, and resume by themselves.
  out_of_space,  ///< So are routes. Outputs go on, and messages can still be deleted.
  failed,        ///< Nothing more is acknowledged or delivered until the engine is made anew.
};

struct StoreStatus {
  StoreState state = StoreState::working;
  std::uint64_t waiting = 0;  ///< Messages that routes and outputs have yet to finish with.
  std::uint64_t failed = 0;
  std::uint64_t held = 0;
  std::uint64_t bytes = 0;  ///< On disk.
  std::uint64_t flushes = 0;
  perf::Distribution flush_ns{};  ///< Each with its write.
  std::uint64_t busy_ns = 0;      ///< Of its thread, flushes included.
};

/// Stored messages for a route or output that the topology no longer has.
struct OrphanedQueue {
  std::string name{};
  std::uint64_t queued = 0;
};

struct Status {
  std::chrono::nanoseconds uptime{};
  std::vector<ComponentStatus> points;
  std::vector<ComponentStatus> routes;
  std::vector<WorkerStatus> workers;
  std::size_t error_queue_size = 0;
  std::size_t hold_queue_size = 0;
  std::optional<StoreStatus> store;
  std::vector<OrphanedQueue> orphans;
};

enum class Severity : std::uint8_t { info, warning, error };

/// Something that an operator would want to know. The engine puts no message bodies in these.
struct Event {
  Severity severity = Severity::info;
  std::string component{};  ///< Empty for the engine as a whole.
  std::string text{};
  MessageId failed_message = 0;  ///< Set if this tells of a message entering the error queue.
  bool is_scripted = false;      ///< The text is what a script has logged.
};

}  // namespace segue
