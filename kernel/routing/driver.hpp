#pragma once

#include <cstddef>
#include <vector>

#include <segue/status.hpp>

namespace segue {

class Component;
class Batch;

/// What makes a point a TCP server, an inlet or a router. It is constructed before its worker runs
/// and destroyed after; everything in between happens on that worker.
class Driver {
 public:
  virtual ~Driver() = default;

  /// These two alternate. An exception from `start` stops the point in error.
  virtual void start() {}
  virtual void stop() {}

  /// Whether, since `start`, it has yet to listen or to try to connect.
  [[nodiscard]] virtual bool is_starting() const { return false; }

  /// Those that are open, oldest first. A point that has an input is asked there.
  [[nodiscard]] virtual std::vector<ConnectionStatus> connections() const { return {}; }

  /// The last call on the worker: let go of all I/O now.
  virtual void close() {}
};

/// Brings messages to an `Input`, through one `Source` for each connection.
class InputDriver : public Driver {
 public:
  /// The engine is stopping. Returns whether the point must stay open for messages that their
  /// senders already count as taken.
  virtual bool wind_down() { return false; }

  /// Whether it holds such messages, which the gate has yet to admit.
  [[nodiscard]] virtual bool has_backlog() const { return false; }

  /// After `wind_down`: gives them up.
  virtual void sweep(Batch& /*leftovers*/) {}

  /// Whether, though stopped, it still owes something to a peer.
  [[nodiscard]] virtual bool is_closing() const { return false; }
};

/// Takes messages from an `Output`.
class OutputDriver : public Driver {
 public:
  /// Takes messages from the front, while it can and the output is running. Each must end in the
  /// output's `delivered`, `count`, `reject` or `put_back`, by `stop` at the latest. If any are
  /// left, nothing more is offered until `Output::wake`.
  virtual void offer(Batch& messages) = 0;

  /// How many more to offer than it is likely to take, if it can pass some over for later ones.
  [[nodiscard]] virtual std::size_t lookahead() const noexcept { return 1; }

  /// Whether it has taken messages that have yet to end in one of those.
  [[nodiscard]] virtual bool is_busy() const { return false; }

  /// An in-out point is about to stop. Returns whether every request has had its reply.
  virtual bool stop_taking_requests() { return true; }

  /// After `Output::ask_for_flush`: hand on what was held back. Returns how many that was.
  virtual std::size_t flush() { return 0; }

  /// For any thread: what it counts itself.
  virtual void add_to(ComponentStatus& /*status*/) const {}
};

/// Starts or stops a point's driver, whichever its state calls for.
class DriverSwitch {
 public:
  void follow(Component& point, Driver* driver);

 private:
  bool started_ = false;
};

}  // namespace segue
