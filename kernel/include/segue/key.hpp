#pragma once

#include <string_view>

/// Any thread may make and use keys.
namespace segue {

/// The name of a property, interned so that keys compare as pointers. Making one takes a lock and
/// the name is kept for good: make keys at set-up, not for each message. Letter case matters.
class Key {
 public:
  explicit Key(std::string_view name);

  [[nodiscard]] constexpr std::string_view name() const noexcept { return *name_; }
  friend constexpr bool operator==(Key, Key) noexcept = default;

 private:
  friend struct BuiltInKeys;
  constexpr explicit Key(const std::string_view* name) noexcept : name_(name) {}

  const std::string_view* name_;
};

/// Keys that exist before any code runs.
struct BuiltInKeys {
  static constexpr std::string_view destination = "router:Destination";
  static constexpr std::string_view max_router_sends = "router:MaxRouterSendsPerMessage";
  static constexpr std::string_view suppress_loop_guard =
      "router:SuppressRouterInfiniteLoopDetection";
  static constexpr std::string_view error_cause = "error:Cause";
  static constexpr std::string_view error_route = "error:Route";
  static constexpr std::string_view error_filter = "error:Filter";
  static constexpr std::string_view resume = "route:Resume";
  static constexpr std::string_view hops = "route:Hops";
  static constexpr std::string_view resent = "route:Resent";
  static constexpr std::string_view path = "route:Path";
  static constexpr std::string_view definition = "route:Definition";
  static constexpr std::string_view charset = "message:Charset";

  static constexpr Key key(const std::string_view& name) noexcept { return Key(&name); }
};

/// Where an output router sends the message: `Folder/Name`, `#Locker/Folder/Name` or `@target`.
inline constexpr Key destination = BuiltInKeys::key(BuiltInKeys::destination);

/// Replaces the engine's limit on router sends, for one message.
inline constexpr Key max_router_sends = BuiltInKeys::key(BuiltInKeys::max_router_sends);

/// With any value, exempts the message from the limit on router sends.
inline constexpr Key suppress_loop_guard = BuiltInKeys::key(BuiltInKeys::suppress_loop_guard);

/// Set on a message that takes an error connector.
inline constexpr Key error_cause = BuiltInKeys::key(BuiltInKeys::error_cause);
inline constexpr Key error_route = BuiltInKeys::key(BuiltInKeys::error_route);
inline constexpr Key error_filter = BuiltInKeys::key(BuiltInKeys::error_filter);

/// The definition that a message was parsed with, for as long as it stays in that locker.
inline constexpr Key parsed_with = BuiltInKeys::key(BuiltInKeys::definition);

/// The character set of a body that does not name its own. Without either, it is UTF-8.
inline constexpr Key assumed_charset = BuiltInKeys::key(BuiltInKeys::charset);

/// With `EngineOptions::trace`, the routes, filters and points that a message has passed.
inline constexpr Key traced_path = BuiltInKeys::key(BuiltInKeys::path);

}  // namespace segue
