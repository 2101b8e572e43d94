#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "kernel/routing/component.hpp"
#include "kernel/routing/driver.hpp"
#include "kernel/routing/route.hpp"
#include "kernel/routing/throttle.hpp"
#include "kernel/runtime/fifo.hpp"
#include "kernel/runtime/quiet_period.hpp"
#include "kernel/runtime/timers.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

class Input;

/// A connection or a producer handle: one of the streams that take turns at an input.
class Source : public FlushWaiter {
 public:
  explicit Source(Input& input);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source();

  /// True from a refusal by the gate until `resume` is called.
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
  Input(Worker& worker, std::string name, State state, Mode mode, const InputOptions& options);
  ~Input() override { worker().unwatch(*this); }

  void set_routes(std::vector<Route*> routes) noexcept { routes_ = std::move(routes); }
  void set_throttle(const ThrottleOptions& throttle);
  void set_charset(std::string charset) noexcept { options_.charset = std::move(charset); }

  [[nodiscard]] bool also_sends() const noexcept { return also_sends_; }
  void install(std::unique_ptr<InputDriver> driver) noexcept { driver_ = std::move(driver); }
  [[nodiscard]] InputDriver* driver() const noexcept { return driver_.get(); }
  [[nodiscard]] bool is_starting() const override { return is_running() && driver_->is_starting(); }
  [[nodiscard]] bool is_closing() const override { return driver_ && driver_->is_closing(); }
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override {
    return driver_ ? driver_->connections() : std::vector<ConnectionStatus>();
  }
  void close() override {
    if (driver_) driver_->close();
  }
  [[nodiscard]] std::uint16_t number() const noexcept { return budget_index_; }
  [[nodiscard]] const InputOptions& options() const noexcept { return options_; }

  /// Names a test that every body admitted here has passed, so that an output need not repeat it.
  /// For a driver's constructor.
  void declare_sieve(Key name) { worker().commons().sieves[budget_index_] = name; }

  /// Admits a run of one source's messages, and hands them to the routes together when it ends.
  class Admission {
   public:
    Admission(Input& input, Source& source) noexcept
        : input_(input),
          source_(source),
          credit_(input.credit_),
          arrival_ns_(input.worker().arrival_ns()) {}
    Admission(const Admission&) = delete;
    Admission& operator=(const Admission&) = delete;
    ~Admission() {
      commit();
      if (input_.worker().recorder() != nullptr) input_.credit_ = 0;  // It may ask for a pause.
    }

    /// Ask with a message ready. After true, that message must be admitted or refused.
    [[nodiscard]] bool is_open() {
      if (charged_ < credit_) [[likely]] {
        return true;
      }
      commit();
      const bool open = input_.open_gate(source_);
      credit_ = input_.credit_;
      arrival_ns_ = input_.worker().arrival_ns();
      return open;
    }

    /// The message must have its id. Returns what it is charged.
    std::uint32_t admit(Message&& message) noexcept {
      const std::uint32_t charge = input_.stamp(envelope_of(message), arrival_ns_);
      charged_ += charge;
      admitted_.push(std::move(message));
      return charge;
    }

    /// For what is not fit for the routes, and whose sender is told so.
    void refuse(Message&& message, std::string cause) {
      input_.refuse(take_in(std::move(message)), std::move(cause));
    }

    /// The same where the sender is not told, so that the message must be kept.
    void set_aside(Message&& message, std::string cause) {
      input_.turn_down(take_in(std::move(message)), std::move(cause));
    }

   private:
    Message take_in(Message&& message) {
      commit();
      admit(std::move(message));
      input_.take_in(admitted_, std::exchange(charged_, 0));
      credit_ = input_.credit_;
      return admitted_.pop();
    }

    void commit() {
      if (!admitted_.empty()) input_.route(admitted_.take_all(), std::exchange(charged_, 0));
    }

    Input& input_;
    Source& source_;
    std::int64_t credit_;
    std::int64_t charged_ = 0;
    std::int64_t arrival_ns_;
    Batch admitted_;
  };

  /// With a store: routes what the driver holds and the gate has not admitted, as the engine stops.
  void admit_leftovers();

  [[nodiscard]] std::uint64_t admitted() const noexcept { return traffic_.messages.value(); }

  void add_to(ComponentStatus& status) const override;

 private:
  friend class Source;

  void on_state() override;
  void steer_driver() override { switch_.follow(*this, driver_.get()); }
  std::uint32_t stamp(Envelope& envelope, std::int64_t arrival_ns) const noexcept {
    envelope.input = budget_index_;
    envelope.arrival_ns = arrival_ns;
    return envelope.charge = footprint(envelope);
  }
  void take_in(const Batch& messages, std::int64_t charged);
  void refuse(Message&& message, std::string cause);
  void route(Batch&& messages, std::int64_t charged);
  void turn_down(Message&& message, std::string cause);
  void tune(std::optional<Throttle>& throttle, ThrottleScope scope);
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
  const bool also_sends_;
  bool out_of_budget_ = false;
  QuietPeriod pause_warning_{std::chrono::minutes(1)};
  Ticks started_ = never;
  std::optional<Throttle> throttle_;  // If it is for the whole point.
  Timer throttle_timer_;

  std::unordered_set<Source*> sources_;
  Fifo<Source*> line_;  // Null where a source has gone away.
  Source* turn_ = nullptr;

  DriverSwitch switch_;
  std::unique_ptr<InputDriver> driver_;  // Last, as its sources leave the line when they go.
};

}  // namespace segue
