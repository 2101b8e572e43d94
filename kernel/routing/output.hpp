#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/routing/driver.hpp"
#include "kernel/routing/latency.hpp"
#include "kernel/routing/stage.hpp"
#include "kernel/routing/throttle.hpp"
#include "kernel/routing/tiers.hpp"
#include "kernel/runtime/timers.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

/// A router that is throttled only while running is on several workers by then, which share this.
struct SharedThrottle {
  explicit SharedThrottle(Throttle initial) noexcept : throttle(std::move(initial)) {}

  Throttle throttle;
  std::atomic_flag is_in_use{};
};

/// The part of an output that all types share: its queues, its throttle, and the routes behind it.
class Output final : public Stage {
 public:
  /// Unless it is skipped, it needs a driver.
  Output(Worker& worker, std::string name, State state);
  void install(std::unique_ptr<OutputDriver> driver) noexcept { driver_ = std::move(driver); }
  void enable_latency() { latency_.enable(); }
  [[nodiscard]] OutputDriver* driver() const noexcept { return driver_.get(); }

  // For while no worker runs.

  void set_throttle(std::shared_ptr<SharedThrottle> throttle);  ///< Null for none.
  [[nodiscard]] const std::shared_ptr<SharedThrottle>& throttle() const noexcept {
    return throttle_;
  }
  void set_max_age(std::optional<std::chrono::nanoseconds> max_age);
  void set_tiers(std::vector<Tier*> tiers);

  /// What it has sent goes on to these, of which there may be none.
  void pass_on_to(std::optional<std::vector<Stage*>> routes) {
    passes_on_ = routes.has_value();
    onward_ = std::move(routes).value_or(std::vector<Stage*>());
  }

  /// With nothing in the way, the driver runs right here, on the route's turn.
  void accept(Batch&& messages) override {
    if (direct_ && !has_queued()) [[likely]] {
      driver_->offer(messages);
      if (messages.empty()) [[likely]] {
        return;
      }
      set_blocked(true);
    }
    line_up(std::move(messages));
  }

  void line_up(Batch&& messages) override;
  std::size_t take_turn(std::size_t limit) override;
  [[nodiscard]] bool is_busy() const override { return driver_ && driver_->is_busy(); }
  [[nodiscard]] bool is_starting() const override { return is_running() && driver_->is_starting(); }
  bool stop_taking_requests() { return !is_running() || driver_->stop_taking_requests(); }
  bool wind_down() override;
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override {
    return driver_ ? driver_->connections() : std::vector<ConnectionStatus>();
  }
  void close() override {
    if (driver_) driver_->close();
  }

  void add_to(ComponentStatus& status) const override;

  // For the driver.

  void delivered(const Message& message) {
    worker().ledger().refund(Charge::of(message));
    count(1, message.body().size());
    if (is_sample_due(0)) [[unlikely]] {
      sample_latency(envelope_of(message).arrival_ns);
    }
    passes_on() ? pass_on(message.copy()) : record_delivery(message.id());
  }

  /// In out-in mode, the message goes on with the response for its body.
  void answered(const Message& request, std::string_view response);

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): only a driver needs this one
  void reject(QueuedMessage failed);

  [[nodiscard]] bool passes_on() const noexcept { return passes_on_; }

  /// For a driver that counts and refunds by itself, unless the output `passes_on`.
  void record_delivery(MessageId id) {
    if (Recorder* recorder = worker().recorder()) [[unlikely]] {
      recorder->finished(label(), id, Ending::delivered);
      tiers_.take_back(id);
    }
  }

  /// Counts messages that stay in the engine, or that the driver has refunded itself.
  void count(std::size_t messages, std::size_t bytes) noexcept {
    perf::count(traffic(), messages, bytes);
  }

  // For a driver that counts by itself.

  /// Once so many more are delivered. A throttle's gap begins after a delivery, and would be the
  /// longer for it, so then the output takes its sample afterwards.
  [[nodiscard]] bool is_sample_due(std::size_t more) noexcept {
    return latency_.is_due(traffic().messages.value() + more, worker().clock()) && !is_releasing_;
  }
  void sample_latency(std::int64_t arrival_ns) {
    latency_.sample(traffic().messages.value(), arrival_ns, worker());
  }

  /// Whether the body is still the one that passed this test at its input.
  [[nodiscard]] bool has_passed(const Message& message, Key sieve) const noexcept {
    Envelope& envelope = envelope_of(message);
    const bool is_as_admitted =
        envelope.body == own_bytes(envelope) && Lineage::of(envelope) == nullptr;
    return is_as_admitted && worker().commons().sieves[envelope.input] == sieve;
  }

  /// Makes these the first in the queue again.
  void put_back(Batch&& messages);

  /// Has the driver flushed once the routes that are ready have had their turns.
  void ask_for_flush() { worker().scheduler().schedule(*this); }

  /// The driver can take messages again.
  void wake() { set_blocked(false); }

 private:
  friend class Tier;

  void on_state() override;
  void steer_driver() override { switch_.follow(*this, driver_.get()); }
  void on_arrival(Tier& tier);
  void pass_on(Message&& copy);
  void set_blocked(bool blocked);
  Stage* next_queue();
  std::size_t send_from(Stage& queue, std::size_t limit);
  std::size_t offer_queued(Stage& queue, std::size_t limit);
  std::size_t offer_throttled(Stage& queue);
  void schedule_if_able();
  bool throttle_allows(Throttle& throttle);

  bool direct_ = false;  // Running and not blocked, with no throttle or age to look at.
  bool blocked_ = false;
  bool is_winding_down_ = false;
  bool is_releasing_ = false;  // For the throttle.
  bool passes_on_ = false;
  DriverSwitch switch_;
  std::unique_ptr<OutputDriver> driver_;
  Latency latency_;
  std::size_t appetite_ = 1;  // How many to offer, going by what the driver took last.
  std::vector<Stage*> onward_;
  std::shared_ptr<SharedThrottle> throttle_;
  std::optional<std::chrono::nanoseconds> max_age_;
  Tiers tiers_;
  Timer throttle_timer_;
};

}  // namespace segue
