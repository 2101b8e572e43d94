#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <vector>

#include <segue/manual_clock.hpp>
#include <segue/problem.hpp>
#include <segue/status.hpp>

namespace segue {

class IoLoop;
class Store;
class Worker;
struct StoreContext;

enum class Threads : std::uint8_t {
  pinned,  ///< One thread for each worker, bound to its CPU.
  none,    ///< The host calls `Engine::poll`.
};

enum class Idle : std::uint8_t {
  adaptive,  ///< Spin briefly, then sleep. The first message after a pause pays for a wake-up.
  spin,      ///< Never sleep. The lowest latency, for a whole core each worker.
};

enum class BadComponents : std::uint8_t {
  refuse,  ///< Throw `SetupError`.
  skip,    ///< Report them, and run the rest.
};

enum class Paging : std::uint8_t { touched, locked };

/// Memory that every worker and producer sets aside at once, so that the first messages meet no
/// allocation or page fault.
struct Reserve {
  std::size_t messages = 0;
  std::size_t body_bytes = 0;
  Paging paging = Paging::touched;
};

using OpenStore = std::function<std::unique_ptr<Store>(StoreContext)>;

/// A value for `EngineOptions::store`: a crash loses whatever is under way.
inline constexpr std::nullptr_t in_memory = nullptr;

struct EngineOptions {
  /// Where messages are kept: `journal::store(...)` or `in_memory`. Without a choice they are kept
  /// in memory, and a point that would acknowledge them to their senders is a problem.
  std::optional<OpenStore> store{};

  Threads threads = Threads::pinned;

  /// By default one for each of `cpus`. Without those, one for each independent group of routes and
  /// at least four if there are parallel filters, as long as that leaves the host a CPU.
  std::size_t workers = 0;

  /// Where the workers run. By default, the last of the CPUs that this thread may use.
  std::vector<int> cpus{};

  Idle idle = Idle::adaptive;

  /// The most messages that a route or output handles in one turn, up to 1,024. Fewer let others in
  /// sooner, and more cost less each. A turn also ends after about 20 microseconds.
  std::size_t batch_size = 256;

  /// Whether workers count cycles and the like, through `perf_event_open`. In a virtual machine
  /// with hardware counters, that makes each sleep dearer.
  bool cpu_counters = true;

  /// How often routers may send one input message, with its copies and parts. At least 10.
  std::int64_t max_router_sends = 50;

  /// Without a store: once the error queue or the hold queue has this much, a component stops when
  /// it adds to it.
  std::size_t error_queue_bytes = std::size_t{256} << 20;

  /// How long stopping waits for messages that are under way.
  std::chrono::nanoseconds stop_timeout = std::chrono::seconds(5);

  BadComponents bad_components = BadComponents::refuse;

  /// Called on a thread of its own, so it may be slow. Without threads, it is called from `poll`.
  /// The first calls can come before the engine's constructor has returned.
  std::function<void(const Event&)> on_event{};

  /// Feeds the message pools. It must be thread-safe and outlive every message and handle. Outside
  /// a send or a filter, running out of memory ends the process.
  std::pmr::memory_resource* memory = std::pmr::get_default_resource();
  Reserve reserve{};

  /// How workers do their I/O, as made by `io::reactor`. By default, the best way available.
  std::function<std::unique_ptr<IoLoop>(Worker&)> io{};

  /// For tests of routes. If set, each message's way is added to its property `traced_path`, and
  /// this is shown every message that a filter drops, on the route's worker.
  std::function<void(const Message&)> trace{};

  /// Replaces real time. It must outlive the engine.
  const ManualClock* clock = nullptr;

  Origin origin{};
};

}  // namespace segue
