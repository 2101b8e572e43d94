#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include <segue/consumer.hpp>
#include <segue/engine_options.hpp>
#include <segue/problem.hpp>
#include <segue/producer.hpp>
#include <segue/status.hpp>
#include <segue/topology.hpp>

namespace segue {

/// Every problem that making an engine would find. Starts nothing and opens nothing.
std::vector<Problem> check(const Topology& topology, const EngineOptions& options = {});

/// Runs a topology, from construction until `stop` or destruction.
///
/// Any thread may call any member. The exceptions are `poll`, `drain`, `start` and `stop`: they
/// throw `std::logic_error` inside a filter or callback, and in an engine without threads only one
/// thread at a time may be in any of them.
///
/// A name is `Folder/Name` in the locker `Main`, or `#Locker/Folder/Name`. One that names nothing
/// suitable throws `std::invalid_argument`.
class Engine {
 public:
  /// Returns once every point has started. Throws `SetupError`.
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

  /// Waits until every message sent so far has been delivered, dropped or failed. Returns whether
  /// that happened in time.
  bool drain(std::chrono::nanoseconds timeout);

  /// Stops or starts one route or point. Messages for a stopped one wait in its queue.
  void stop(std::string_view component);
  void start(std::string_view component);

  /// Closes the inputs, waits up to `stop_timeout` for messages under way, and ends the workers.
  /// What is still undelivered goes to the error queue; returns how many messages that was.
  std::size_t stop();

  [[nodiscard]] Status status() const;
  [[nodiscard]] ComponentStatus status(std::string_view component) const;

  /// The error queue, oldest first. `take_errors` also empties it.
  [[nodiscard]] std::vector<FailedMessage> errors() const;
  [[nodiscard]] std::vector<FailedMessage> take_errors();

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace segue
