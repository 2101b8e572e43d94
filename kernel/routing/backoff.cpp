#include "kernel/routing/backoff.hpp"

#include <algorithm>
#include <utility>

#include <segue/text.hpp>

#include "kernel/routing/component.hpp"
#include "kernel/runtime/tuning.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

std::vector<Problem> check(const RetryOptions& retry, const std::string& setting) {
  std::vector<Problem> problems;
  if (retry.delay.count() <= 0 || retry.max_delay.count() <= 0) {
    problems.push_back({setting, setting + ": delay and max_delay must be longer than zero"});
  }
  if (retry.limit < RetryOptions::forever) {
    problems.push_back({setting, setting + ": limit must be 0 or more, or -1 for no limit"});
  }
  return problems;
}

std::optional<std::chrono::nanoseconds> backoff(const RetryOptions& retry, std::int64_t failures) {
  if (retry.policy == RetryPolicy::none) return std::nullopt;
  if (retry.limit != RetryOptions::forever && failures > retry.limit) return std::nullopt;
  if (retry.policy == RetryPolicy::immediate) return tuning::least_retry_delay;

  auto delay = retry.delay;
  if (retry.policy == RetryPolicy::exponential) {
    for (; failures > 1 && delay < retry.max_delay; --failures) {
      delay += std::min(delay, retry.max_delay - delay);
    }
  }
  return std::max<std::chrono::nanoseconds>(delay, tuning::least_retry_delay);
}

std::string identity_of(const RetryOptions& retry) {
  const auto& [policy, delay, max_delay, limit] = retry;
  return text::join(" ", static_cast<int>(policy), " ", delay.count(), " ", max_delay.count(), " ",
                    limit);
}

void Setback::befall(Component& point, Timer& timer) const {
  if (!delay) return point.halt(cause + "; it is still first in the queue");
  point.report(Severity::warning, cause + "; sending it again in " + text::duration(*delay));
  timer.set(point.worker().after(*delay));
}

void Outage::retry(const std::string& why, Timer& timer) {
  if (!point_.is_running()) return;
  const auto delay = backoff(retry_, ++failures_);
  if (!delay) return point_.halt(why);
  if (std::exchange(last_failure_, why) != why)
    point_.report(Severity::warning, why + "; retrying");
  timer.set(point_.worker().after(*delay));
}

bool Outage::end() noexcept {
  last_failure_.clear();
  return std::exchange(failures_, 0) > 0;
}

}  // namespace segue
