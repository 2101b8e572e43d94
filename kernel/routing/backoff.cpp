#include "kernel/routing/backoff.hpp"

#include <algorithm>

#include "kernel/runtime/tuning.hpp"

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

}  // namespace segue
