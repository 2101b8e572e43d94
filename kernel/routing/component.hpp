#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <segue/declarations.hpp>
#include <segue/perf/counters.hpp>
#include <segue/queue.hpp>
#include <segue/status.hpp>

#include "kernel/store/page.hpp"

namespace segue {

class Worker;
struct Aside;

/// The `QueuedMessage::filter` of one that failed on its way from a point that also sends.
inline constexpr const char* input_side = "input";

/// A route or a point. One worker owns it, and other threads may only read its status.
class Component {
 public:
  Component(Worker& worker, std::string name, State state);
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component();

  [[nodiscard]] Worker& worker() const noexcept { return worker_; }
  [[nodiscard]] const std::string& name() const noexcept { return details_->name; }
  [[nodiscard]] State state() const noexcept { return state_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_running() const noexcept { return state() == State::running; }

  [[nodiscard]] virtual ComponentKind kind() const noexcept { return ComponentKind::point; }

  /// What the store knows it by.
  [[nodiscard]] Label label() const noexcept { return details_->label; }
  void set_label(Label label) noexcept { details_->label = label; }

  void start();
  void stop();

  /// For any thread.
  [[nodiscard]] Standing standing() const;

  /// Has a store keep it for the next run.
  void set_standing(Standing standing);

  [[nodiscard]] Label standing_label() const noexcept { return details_->standing_label; }

  /// Takes over a standing that is kept under `label` already, or else none.
  void inherit(Label label, Standing standing = {});

  /// For one that has not started, and is not going to for a failure in its past.
  void remain_failed(const std::string& cause);

  /// See `Driver::close`.
  virtual void close() {}

  /// See `InputDriver::is_closing`.
  [[nodiscard]] virtual bool is_closing() const { return false; }

  /// See `Driver::is_starting`.
  [[nodiscard]] virtual bool is_starting() const { return false; }

  /// See `Driver::connections`.
  [[nodiscard]] virtual std::vector<ConnectionStatus> connections() const { return {}; }

  /// Begins nothing new until it is next started. Returns whether a stop would now cut nothing off.
  virtual bool wind_down() { return true; }

  /// Stops in error. Messages cease at once, but the driver is told only in the next poll, so it
  /// can call this from any depth.
  void halt(const std::string& cause, MessageId blocker = 0);

  void report(Severity severity, std::string text) const;

  /// Each puts a message in the error queue or the hold queue, and halts if that fills it.
  void reject(QueuedMessage failed);
  void hold(QueuedMessage held);

  /// Fills in that the entry is here now, and where it came in.
  [[nodiscard]] QueuedMessage describe(QueuedMessage entry) const;

  [[nodiscard]] perf::Incidents<perf::Counter>& incidents() const noexcept {
    return details_->incidents;
  }
  [[nodiscard]] perf::Wire<perf::Counter>& wire() const noexcept { return details_->wire; }
  [[nodiscard]] perf::Counter& port() const noexcept { return details_->port; }

  virtual void add_to(ComponentStatus& status) const;

 protected:
  /// For what becomes of its messages.
  [[nodiscard]] virtual Track track() const noexcept { return Track::main; }

  /// Called after every change of state.
  virtual void on_state() {}

  /// Called when it is safe for a driver to follow the state.
  virtual void steer_driver() {}

 private:
  /// Kept aside, so that what every message touches lies in few cache lines.
  struct Details {
    std::string name;
    Label label = 0;
    Label standing_label = 0;
    std::mutex mutex{};   // For the next two.
    std::string cause{};  // Of the last halt.
    Standing standing{};
    perf::Incidents<perf::Counter> incidents{};
    perf::Wire<perf::Counter> wire{};
    perf::Counter port{};
  };

  void enter(State state);
  void set_aside(Aside& aside, QueuedMessage entry);

  Worker& worker_;
  std::unique_ptr<Details> details_;
  std::atomic<State> state_;
};

/// The cause to record for the exception being handled.
std::string current_exception_text();

}  // namespace segue
