#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <segue/problem.hpp>

/// Plain values, which any threads may read while none changes them.
namespace segue {

enum class Direction : std::uint8_t { in, out };

enum class ThrottleBehavior : std::uint8_t {
  bursty,  ///< Up to `messages` pass at once, and then none until the period allows more.
  linear,  ///< At least `per / messages` lies between one message and the next.
};

enum class ThrottleScope : std::uint8_t {
  point,       ///< Connections, or producer handles, take turns at one limit.
  connection,  ///< Each has the limit to itself.
};

/// A throttle delays messages. It never drops or reorders them.
struct ThrottleOptions {
  static constexpr std::int64_t unlimited = -1;

  std::int64_t messages = unlimited;
  std::chrono::nanoseconds per = std::chrono::seconds(1);
  ThrottleBehavior behavior = ThrottleBehavior::bursty;
  ThrottleScope scope = ThrottleScope::point;

  bool operator==(const ThrottleOptions&) const = default;
};

enum class RetryPolicy : std::uint8_t {
  exponential,  ///< `delay`, doubled each time up to `max_delay`.
  constant,     ///< `delay` each time.
  immediate,    ///< Only the few milliseconds that keep a dead peer from taking a whole core.
  none,
};

struct RetryOptions {
  static constexpr std::int64_t forever = -1;

  RetryPolicy policy = RetryPolicy::exponential;
  std::chrono::nanoseconds delay = std::chrono::milliseconds(100);
  std::chrono::nanoseconds max_delay = std::chrono::seconds(30);
  std::int64_t limit = forever;  ///< Retries in a row without success.
};

/// What is wrong with these options, as problems of the named setting.
std::vector<Problem> check(const RetryOptions& retry, const std::string& setting);
std::vector<Problem> check(const ThrottleOptions& throttle, const std::string& setting);

struct InputOptions {
  ThrottleOptions throttle{};

  /// Bytes that this input's messages, with their copies and parts, may hold before it pauses.
  /// More rides out a longer outage of an output; less makes senders wait sooner.
  std::size_t memory_budget = std::size_t{64} << 20;

  /// Given to each message as the property `assumed_charset`. No byte is changed.
  std::string charset{};

  /// By default, the worker of its first route.
  std::optional<std::size_t> worker{};
};

struct OutputOptions {
  ThrottleOptions throttle{};

  /// A message that came in longer ago than this goes to the error queue, when its turn comes.
  std::optional<std::chrono::nanoseconds> max_age{};

  /// Give each message that has been sent to the routes that name this point as an input.
  bool continue_routing = false;

  /// By default, the worker of its first route.
  std::optional<std::size_t> worker{};
};

enum class TargetClaim : std::uint8_t { shared, unique };

struct RouterInputOptions {
  /// Lets output routers in any locker reach this input as `@target`.
  std::string target{};
  TargetClaim claim = TargetClaim::shared;
};

enum class Delivery : std::uint8_t {
  dynamic,             ///< To wherever the `destination` property says.
  static_destination,  ///< The property is neither read nor removed.
};

/// What an output router does when the `destination` property leads nowhere.
enum class Fallback : std::uint8_t { error_queue, static_destination, retry };

enum class UsedProperty : std::uint8_t { remove, keep };

struct RouterOutputOptions {
  Delivery delivery = Delivery::dynamic;
  std::vector<std::string> static_destination{};
  Fallback on_missing = Fallback::error_queue;
  Fallback on_invalid = Fallback::error_queue;
  UsedProperty destination_property = UsedProperty::remove;
  RetryOptions retry{};
  ThrottleOptions throttle{};
  std::optional<std::chrono::nanoseconds> max_age{};

  /// Where a throttled router keeps its queue. Any other runs on the worker of the sending route.
  std::optional<std::size_t> worker{};
};

}  // namespace segue
