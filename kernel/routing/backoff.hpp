#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <segue/point_options.hpp>

namespace segue {

/// How long to wait after the given number of failures in a row, or nothing if it is time to give
/// up.
std::optional<std::chrono::nanoseconds> backoff(const RetryOptions& retry, std::int64_t failures);

/// For `Drivers::identity`.
std::string identity_of(const RetryOptions& retry);

class Component;
class Timer;

/// What comes of a refusal, once the message is back in the queue.
struct Setback {
  std::optional<std::chrono::nanoseconds> delay;  ///< None if retries have run out.
  std::string cause;

  /// Sets the timer for the next try, or else stops the point in error.
  void befall(Component& point, Timer& timer) const;
};

/// A point's failures in a row. However long it lasts, it is one line in the log for each cause.
class Outage {
 public:
  Outage(Component& point, const RetryOptions& retry) noexcept : point_(point), retry_(retry) {}

  /// Sets the timer for when the policy says to try again, or else stops the point in error.
  void retry(const std::string& why, Timer& timer);

  /// Returns whether there was one.
  bool end() noexcept;

 private:
  Component& point_;
  const RetryOptions retry_;
  std::int64_t failures_ = 0;
  std::string last_failure_;
};

}  // namespace segue
