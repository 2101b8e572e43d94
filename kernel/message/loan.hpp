#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <utility>

#include "kernel/message/envelopes.hpp"

namespace segue {

/// Keeps a message recoverable while the user's code has it.
///
/// That code may change the message, destroy it or hand it to another thread, and then throw. So a
/// loan holds a reference, and the first change saves the old body and properties here. Code that
/// only reads pays for no copy and no locked instruction.
class Loan {
 public:
  /// The loan's share of `Block::references`.
  static constexpr std::uint32_t reference = std::uint32_t{1} << 31U;

  explicit Loan(const Message& message) noexcept
      : envelope_(&envelope_of(message)), outer_(std::exchange(current, this)) {
    if (envelope_->references.load(std::memory_order_acquire) == 1) [[likely]] {
      envelope_->references.store(reference + 1, std::memory_order_relaxed);
    } else {
      envelope_->references.fetch_add(reference, std::memory_order_relaxed);
    }
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    current = outer_;
    if (changed()) release_saved();
    if (envelope_ != nullptr && let_go(envelope_, reference)) destroy(envelope_);
  }

  /// The loan that this thread has made of `envelope`, if any.
  static Loan* of(const Envelope* envelope) noexcept {
    return current != nullptr && current->envelope_ == envelope ? current : nullptr;
  }

  [[nodiscard]] bool is_of(const Message& message) const noexcept {
    return MessageAccess::peek(message) == envelope_;
  }
  [[nodiscard]] Envelope& envelope() const noexcept { return *envelope_; }
  [[nodiscard]] bool changed() const noexcept { return body_.data() != nullptr; }

  /// To be called before the message is changed.
  void save() noexcept {
    if (changed()) return;
    body_ = {envelope_->body, envelope_->size};
    if (holder_of(body_.data()) != envelope_) retain(holder_of(body_.data()));
    properties_ = properties::share(envelope_->properties);
  }

  /// The message as it was lent.
  [[nodiscard]] Message original();

  /// Ends the loan of a message whose handle the lender has back.
  void close() noexcept {
    if (changed()) release_saved();
    if (envelope_->references.load(std::memory_order_acquire) == reference + 1) [[likely]] {
      envelope_->references.store(1, std::memory_order_relaxed);
    } else {
      envelope_->references.fetch_sub(reference, std::memory_order_relaxed);
    }
    envelope_ = nullptr;
  }

 private:
  void release_saved() noexcept {
    Envelope* holder = holder_of(std::exchange(body_, {}).data());
    if (holder != envelope_) detail::release(holder);
    properties::release(properties_);
  }

  static constinit inline thread_local Loan* current = nullptr;

  Envelope* envelope_;
  Loan* outer_;
  std::string_view body_;  // As lent. Null until the first change.
  detail::Properties* properties_ = nullptr;
};

}  // namespace segue
