#include "kernel/routing/call.hpp"

#include <algorithm>
#include <stdexcept>

#include "kernel/fields/parses.hpp"
#include "kernel/routing/component.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {
namespace {

constexpr std::size_t max_parts = 1'000'000;
constexpr std::size_t room_for_parts = std::size_t{256} << 20;
constexpr const char* moved_away =
    "the filter moved or replaced its message; change it in place, or keep a copy()";

}  // namespace

void Call::take_result(Result& result) {
  result.change = std::exchange(change_, Change::none);
  if (outcome_) result.outcome.emplace(std::move(*outcome_));
  outcome_.reset();
}

// Only after the call, as a filter that reads a field may hold views of the properties.
bool Call::run_and_mark(const Step& step, Filter& filter, Message& message) {
  Parses& parses = Parses::of_this_thread();
  parses.begin_call(message);
  const bool has_passed = run_plainly(step, filter, message);
  if (!outcome_ || outcome_->verdict < Verdict::fail) parses.mark(message);
  parses.end_call();
  return has_passed;
}

Message& Call::split(std::string_view body) {
  keep_last_part();
  const Batch& parts = decide(Verdict::split).parts;
  if (parts.size() == max_parts)
    throw std::length_error("one message may be split into 1,000,000 parts at most");
  require_room(parts.bytes() + body.size());
  Lineage::record(*subject_, worker_.pool());
  Message part = new_message(worker_.pool(), body);
  envelope_of(part).properties = properties::share(subject_->properties);
  part.erase(parsed_with);  // The parts of a batch may be of different kinds.
  return last_part_.emplace(std::move(part));
}

void Call::require_room(std::size_t bytes) const {
  if (bytes <= std::min(room_for_parts + (std::size_t{4} * subject_->size), max_message_bytes))
    return;
  throw std::length_error(
      "all that a filter makes of one message may have 256 MiB and four times its size, and 1 GiB "
      "at most");
}

void Call::keep_last_part() {
  if (!last_part_) return;
  if (*last_part_) {
    outcome_->parts.push(std::move(*last_part_));
  } else if (outcome_->verdict == Verdict::split) {
    fail(moved_away);
  }
  last_part_.reset();
}

void Call::hold(std::string reason) {
  if (Outcome& outcome = decide(Verdict::hold); outcome.verdict != Verdict::fail) {
    outcome.cause = std::move(reason);
  }
}

void Call::choose(std::size_t case_index) {
  if (outcome_) return outcome_->more_cases.push_back(case_index);
  decide(Verdict::choose).first_case = case_index;
}

Outcome& Call::decide(Verdict verdict) noexcept {
  if (!outcome_) outcome_.emplace(Outcome());
  outcome_->verdict = std::max(outcome_->verdict, verdict);
  return *outcome_;
}

void Call::settle(Loan& loan, Message& message, bool is_back) {
  if (!is_back && !outcome_) fail(moved_away);
  if (!is_back || (outcome_ && outcome_->verdict == Verdict::fail)) {
    message = loan.original();
  } else if (loan.has_changed()) {
    change_ = loan.has_new_body() ? Change::body : Change::properties;
  }
}

void Call::fail_by_exception() { fail(current_exception_text()); }

}  // namespace segue
