#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernel/routing/component.hpp"
#include "kernel/routing/driver.hpp"
#include "kernel/routing/route.hpp"
#include "kernel/routing/throttle.hpp"
#include "kernel/runtime/fifo.hpp"
#include "kernel/runtime/timers.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

class Input;

/// A connection or a producer handle: one of the streams that take turns at an input.
class Source {
 public:
  explicit Source(Input& input);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source();

  /// True from a refusal by `Input::may_admit` until `resume` is called.
  [[nodiscard]] bool is_waiting() const noexcept { return in_line_ || timer_.is_set(); }

 protected:
  /// Ask again. This must not destroy the source.
  virtual void resume() = 0;

 private:
  friend class Input;
  Input& input_;
  bool in_line_ = false;
  std::optional<Throttle> throttle_;
  Timer timer_;
};

/// The part of an input that all types share: the gate, which is its throttle and its memory
/// budget, and the routes behind it.
class Input final : public Component, private Poller {
 public:
  Input(Worker& worker, std::string name, State state, const InputOptions& options,
        std::vector<Route*> routes);
  void install(std::unique_ptr<InputDriver> driver) noexcept { driver_ = std::move(driver); }
  [[nodiscard]] InputDriver* driver() const noexcept { return driver_.get(); }
  [[nodiscard]] const InputOptions& options() const noexcept { return options_; }

  /// Asked by a source that has a message ready. After true it must admit or refuse that message.
  [[nodiscard]] bool may_admit(Source& source) { return credit_ > 0 || open_gate(source); }

  /// The message must have its id.
  void admit(Message&& message) {
    credit_ -= register_arrival(message);
    if (routes_.empty()) [[unlikely]] {
      reject_unrouted(std::move(message));
    } else {
      worker().hand_to_each(routes_, std::move(message));
    }
  }

  /// Puts what is not fit for the routes in the error queue.
  void refuse(Message&& message, std::string cause);

  /// Whether everything that came in here has left the engine.
  [[nodiscard]] bool is_drained();
  [[nodiscard]] std::uint64_t admitted() const noexcept { return traffic_.messages.value(); }

  void add_to(ComponentStatus& status) const override;

 private:
  friend class Source;

  std::uint32_t register_arrival(const Message& message) noexcept {
    Envelope& envelope = envelope_of(message);
    envelope.input = budget_index_;
    envelope.arrival_ns = worker().arrival_ns();
    worker().ledger().charge(envelope);
    perf::count(traffic_, envelope.size);
    return envelope.charge;
  }

  void on_state() override;
  void steer_driver() override { switch_.follow(*this, driver_.get()); }
  void reject_unrouted(Message&& message);
  bool open_gate(Source& source);
  bool is_gate_open();
  void join_line(Source& source);
  void leave_line(Source& source) noexcept;
  std::size_t poll() override;

  std::int64_t credit_ = 0;  // Bytes that may pass without a look at the gate.
  std::uint16_t budget_index_;
  std::vector<Route*> routes_;
  perf::Traffic<perf::Counter> traffic_;

  InputOptions options_;
  const Budget* budget_;
  bool out_of_budget_ = false;
  Ticks started_ = 0;
  std::optional<Throttle> throttle_;  // If it is for the whole point.
  Timer throttle_timer_;

  Fifo<Source*> line_;  // Null where a source has gone away.
  Source* turn_ = nullptr;

  DriverSwitch switch_;
  std::unique_ptr<InputDriver> driver_;  // Last, as its sources leave the line when they go.
};

}  // namespace segue
