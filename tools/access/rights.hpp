#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <segue/text.hpp>

namespace segue::access {

/// Each includes the one before. The accounts file keeps these numbers.
enum class Right : std::uint8_t { none, view, operate };

/// What a user may do in each locker.
class Rights {
 public:
  /// In place of a locker: all of them, and the engine itself.
  static constexpr std::string_view everything = "*";

  void grant(std::string_view locker, Right right) {
    Right& held = granted_[text::lower(text::trim(locker))];
    held = std::max(held, right);
  }

  [[nodiscard]] Right in(std::string_view locker) const {
    return std::max(granted_for(text::lower(locker)), everywhere());
  }
  [[nodiscard]] Right everywhere() const { return granted_for(everything); }

  [[nodiscard]] Right anywhere() const noexcept {
    Right most = Right::none;
    for (const auto& [locker, right] : granted_) most = std::max(most, right);
    return most;
  }

  /// By lockers in lower case.
  [[nodiscard]] const auto& granted() const noexcept { return granted_; }

 private:
  [[nodiscard]] Right granted_for(std::string_view locker) const {
    const auto found = granted_.find(locker);
    return found != granted_.end() ? found->second : Right::none;
  }

  std::map<std::string, Right, std::less<>> granted_;
};

}  // namespace segue::access
