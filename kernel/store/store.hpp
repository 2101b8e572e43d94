#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/engine_options.hpp>
#include <segue/queue.hpp>
#include <segue/status.hpp>

#include "kernel/store/page.hpp"
#include "kernel/store/shelf.hpp"

namespace segue {

/// What an engine gives its store. Any one thread at a time may use it.
struct StoreContext {
  const EngineOptions& options;
  std::size_t workers;
  std::vector<int> cpus;  ///< For a thread of its own.
  std::uint16_t input;    ///< The `Envelope::input` of messages that it reads back.
  std::function<void(Severity, std::string)> report;
  std::function<void()> wake_workers;
  std::function<void()> halt_workers;  ///< For when nothing more can be made safe.
};

/// Keeps the queues of an engine where they outlast it.
///
/// Every message has its place in exactly one queue, from its admission to its end. It may be in a
/// worker's memory as well, or be parked, so that only the store has it.
class Store {
 public:
  static constexpr std::string_view errors_name = "errors";
  static constexpr std::string_view held_name = "held";

  /// Even when idle, it has its free space to watch.
  static constexpr std::chrono::milliseconds poll_interval{250};

  struct StoredQueue {
    Label label;
    std::string name;
    std::uint64_t size;
  };

  struct Memory {
    Label label = 0;
    std::string name{};
    Standing standing{};
    std::vector<Sighting> sightings{};  ///< Oldest first.
  };

  struct Allowance {
    std::size_t unflushed_bytes = 0;
    std::size_t message_bytes = 0;
    std::size_t route_bytes = 0;
  };

  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  // For set-up, which ends with `start`. All that an earlier run left is parked.

  /// The same in every run. A name that is new gets a higher one than all before.
  virtual Label label(std::string_view name) = 0;

  /// Those that hold messages, by label.
  [[nodiscard]] virtual std::vector<StoredQueue> queues() const = 0;
  [[nodiscard]] virtual std::vector<Memory> memories() const = 0;
  [[nodiscard]] virtual MessageId highest_id() const = 0;
  virtual void start() = 0;

  // For workers.

  virtual void submit(std::span<Page* const> pages) noexcept = 0;

  /// The bytes that a worker may have waiting for a flush before its inputs pause.
  [[nodiscard]] std::size_t allowance() const noexcept {
    return allowance_.load(std::memory_order_relaxed);
  }

  /// A message that does not fit would hold up all that comes after it until it does.
  [[nodiscard]] bool can_fit(std::size_t bytes) const noexcept {
    return bytes <= largest_.load(std::memory_order_relaxed);
  }

  /// How much a route may have in hand, so that what it makes of that is likely to fit.
  [[nodiscard]] std::size_t route_bytes() const noexcept {
    return route_bytes_.load(std::memory_order_relaxed);
  }

  // For any thread.

  /// In an engine without threads, does a bounded amount of work and returns how much.
  virtual std::size_t poll() = 0;

  /// Runs a job while the store does nothing else. It may ask for labels, and change requests.
  virtual void call(const std::function<void()>& job) = 0;

  /// As those of a `Shelf`, with the name of a label in `component` and `input`.
  virtual std::uint64_t end(Label queue) = 0;
  virtual std::vector<QueuedMessage> read(Label queue, Shelf::Cursor& cursor) = 0;

  [[nodiscard]] virtual StoreState state() const noexcept = 0;
  [[nodiscard]] virtual StoreStatus status() const = 0;
  virtual void backup(const std::filesystem::path& directory) = 0;

  /// Flushes what has been submitted, if it can. After that it only reads.
  virtual void close() noexcept = 0;

 protected:
  void allow(Allowance allowed) noexcept {
    largest_.store(allowed.message_bytes, std::memory_order_relaxed);
    route_bytes_.store(allowed.route_bytes, std::memory_order_relaxed);
    allowance_.store(allowed.unflushed_bytes, std::memory_order_relaxed);
  }

 private:
  std::atomic<std::size_t> allowance_{0};
  std::atomic<std::size_t> largest_{0};
  std::atomic<std::size_t> route_bytes_{0};
};

}  // namespace segue
