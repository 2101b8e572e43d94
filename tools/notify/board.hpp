#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <segue/queue.hpp>
#include <segue/status.hpp>

namespace segue::notify {

enum class Kind : std::uint8_t {
  idle,
  unconnected,
  large_queue,
  old_queue,
  certificate,
  errors,
  stopped_in_error,
  low_disk
};

std::string_view to_string(Kind kind) noexcept;
Severity severity_of(Kind kind) noexcept;

/// Its text holds nothing from any message, since it may leave the machine.
struct Notification {
  Kind kind = Kind::idle;
  ComponentKind component_kind = ComponentKind::point;
  std::string component{};  ///< Empty for the engine as a whole.
  std::string text{};
  WallTime raised{};
  std::optional<WallTime> cleared{};
};

/// What is amiss now, and what was lately. Any thread may call.
class Board {
 public:
  static constexpr std::size_t most_cleared = 1000;

  /// Takes all that is amiss now. Returns what that has cleared, and then what it has raised.
  std::vector<Notification> settle(const std::vector<Notification>& findings, WallTime now);

  /// Those that stand, and then those that were cleared, each with the latest first.
  [[nodiscard]] std::vector<Notification> list() const;

 private:
  using Standing = std::map<std::tuple<Kind, ComponentKind, std::string>, Notification>;

  mutable std::mutex mutex_;
  Standing standing_;
  std::deque<Notification> cleared_;
};

}  // namespace segue::notify
