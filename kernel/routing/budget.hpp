#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kernel/message/batch.hpp"
#include "kernel/runtime/doorbell.hpp"

namespace segue {

/// The memory that one input's messages hold, wherever in the engine they are.
class alignas(detail::thread_gap) Budget {
 public:
  Budget(std::size_t limit, Doorbell& input_bell) noexcept
      : limit_(static_cast<std::int64_t>(limit)), input_bell_(input_bell) {}

  [[nodiscard]] std::int64_t used() const noexcept { return used_.load(std::memory_order_acquire); }
  [[nodiscard]] std::int64_t room() const noexcept { return limit_ - used(); }

  /// A paused input waits for some room, so as not to pause again with the next message.
  [[nodiscard]] bool has_recovered() const noexcept { return used() <= resume_mark(); }

  /// Filters have multiplied what was admitted, and outputs are not keeping up with it. Outputs
  /// drain whatever routes do, so a route may wait for this to end without risk of deadlock.
  [[nodiscard]] bool is_overdrawn() const noexcept {
    return at_outputs_.load(std::memory_order_relaxed) / 2 > limit_;
  }

  void post(std::int64_t used, std::int64_t at_outputs) noexcept {
    if (at_outputs != 0) at_outputs_.fetch_add(at_outputs, std::memory_order_relaxed);
    if (used == 0) return;
    // Pairs with used(): whoever sees an empty budget sees the deliveries that emptied it.
    const std::int64_t before = used_.fetch_add(used, std::memory_order_release);
    if (before > resume_mark() && before + used <= resume_mark()) input_bell_.ring();
  }

 private:
  [[nodiscard]] std::int64_t resume_mark() const noexcept { return limit_ - (limit_ / 8) - 1; }

  std::atomic<std::int64_t> used_{0};
  std::atomic<std::int64_t> at_outputs_{0};
  const std::int64_t limit_;
  Doorbell& input_bell_;
};

/// Indexed by `Envelope::input`.
using Budgets = std::vector<std::unique_ptr<Budget>>;

/// What a message holds of a budget. It can be kept after the message has gone.
struct Charge {
  std::uint16_t input;
  std::uint32_t bytes;

  static Charge of(const Message& message) noexcept {
    return {.input = envelope_of(message).input, .bytes = envelope_of(message).charge};
  }
};

/// One worker's charges and refunds, summed over each run of messages from one input.
class Ledger {
 public:
  explicit Ledger(const Budgets& budgets) noexcept : budgets_(budgets) {}

  /// Brings a message's charge up to its present size.
  void charge(Envelope& envelope) noexcept {
    turn_to(envelope.input);
    const std::uint32_t bytes = footprint(envelope);
    used_ += std::int64_t{bytes} - std::exchange(envelope.charge, bytes);
  }

  /// For messages whose charges are set already.
  void charge(std::uint16_t input, std::size_t bytes) noexcept {
    turn_to(input);
    used_ += static_cast<std::int64_t>(bytes);
  }

  void refund(Charge charge) noexcept {
    turn_to(charge.input);
    used_ -= charge.bytes;
  }

  void enter_output_queue(const Batch& messages) noexcept { count_at_outputs(messages, 1); }
  void leave_output_queue(const Batch& messages) noexcept { count_at_outputs(messages, -1); }

  /// Must come before messages are published to another worker, which might refund them first.
  void post() noexcept {
    if ((used_ | at_outputs_) == 0) return;
    budgets_[input_]->post(std::exchange(used_, 0), std::exchange(at_outputs_, 0));
  }

  [[nodiscard]] const Budget& budget(std::uint16_t input) noexcept {
    post();
    return *budgets_[input];
  }

 private:
  void count_at_outputs(const Batch& messages, std::int64_t sign) noexcept {
    messages.for_each([&](const Envelope& envelope) {
      turn_to(envelope.input);
      at_outputs_ += sign * envelope.charge;
    });
  }

  void turn_to(std::uint16_t input) noexcept {
    if (input == input_) [[likely]] {
      return;
    }
    turn_away_to(input);
  }

  [[gnu::noinline]] void turn_away_to(std::uint16_t input) noexcept {
    post();
    input_ = input;
  }

  std::uint16_t input_ = 0;
  std::int64_t used_ = 0;
  std::int64_t at_outputs_ = 0;
  const Budgets& budgets_;
};

}  // namespace segue
