#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/filter.hpp>

#include "kernel/message/batch.hpp"
#include "kernel/message/loan.hpp"
#include "kernel/routing/step.hpp"

namespace segue {

class Worker;

/// Of several, the last in this order stands. A filter that puts its call off has changed nothing.
enum class Verdict : std::uint8_t { pass, choose, leave, gather, split, hold, drop, fail, put_off };

/// What a filter has done, if that is more than to pass its message on.
struct Outcome {
  Verdict verdict = Verdict::pass;
  std::string cause{};
  Batch parts{};
  std::size_t first_case = 0;
  std::vector<std::size_t> more_cases{};
};

/// As far as a store must hear of it.
enum class Change : std::uint8_t { none, properties, body };

/// All that came of one call.
struct Result {
  Change change = Change::none;
  std::optional<Outcome> outcome{};

  [[nodiscard]] bool is_put_off() const noexcept {
    return outcome && outcome->verdict == Verdict::put_off;
  }
  [[nodiscard]] bool has_failed() const noexcept {
    return outcome && outcome->verdict == Verdict::fail;
  }
};

/// The context of one filter call after another. It touches nothing but the message, so any worker
/// can make a call for a route, whose own worker then acts on the result.
class Call final : public FilterContext {
 public:
  explicit Call(Worker& worker) noexcept : worker_(worker) {}

  /// For the built-in filters.
  static Call& of(FilterContext& context) noexcept { return static_cast<Call&>(context); }

  /// `filter` is the step's, or a clone. Returns false if there is a result to take.
  [[gnu::always_inline]] bool run(const Step& step, Filter& filter, Message& message) {
    if (step.may_parse) [[unlikely]] {
      return run_and_mark(step, filter, message);
    }
    return run_plainly(step, filter, message);
  }
  void take_result(Result& result);

  Message& split(std::string_view body) override;
  void drop() noexcept override { decide(Verdict::drop); }
  void hold(std::string reason) override;
  void fail(std::string cause) override { decide(Verdict::fail).cause = std::move(cause); }

  /// Throws if that is too much to make of the message.
  void require_room(std::size_t bytes) const;

  Outcome& decide(Verdict verdict) noexcept;
  void choose(std::size_t case_index);
  [[nodiscard]] Worker& worker() const noexcept { return worker_; }

 private:
  [[gnu::always_inline]] bool run_plainly(const Step& step, Filter& filter, Message& message) {
    return step.only_reads ? invoke(filter, message) : lend(step, filter, message);
  }
  bool run_and_mark(const Step& step, Filter& filter, Message& message);

  [[gnu::always_inline]] bool invoke(Filter& filter, Message& message) {
    subject_ = &envelope_of(message);
    try {
      filter.apply(message, *this);
    } catch (...) {
      fail_by_exception();
    }
    if (outcome_) [[unlikely]] {
      keep_last_part();
      return false;
    }
    return true;
  }

  /// For a filter that may change the message. If it fails or loses it, the original takes its
  /// place.
  [[gnu::always_inline]] bool lend(const Step& step, Filter& filter, Message& message) {
    Loan loan(message);
    const bool passed = invoke(filter, message);
    const bool is_back = loan.take_back(message);
    if (passed && is_back && (step.label == 0 || !loan.has_changed())) [[likely]] {
      return true;
    }
    settle(loan, message, is_back);
    return false;
  }

  void settle(Loan& loan, Message& message, bool is_back);
  void fail_by_exception();
  void keep_last_part();

  Worker& worker_;
  Envelope* subject_ = nullptr;
  Change change_ = Change::none;
  std::optional<Outcome> outcome_;
  std::optional<Message> last_part_;  // The filter may still change it.
};

}  // namespace segue
