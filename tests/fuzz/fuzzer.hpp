#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <utility>

namespace segue::fuzz {

/// The fuzzer's bytes, taken from the front.
class Choices {
 public:
  explicit Choices(std::string_view bytes) noexcept : rest_(bytes) {}

  [[nodiscard]] bool is_empty() const noexcept { return rest_.empty(); }

  std::string_view take(std::size_t count) noexcept {
    return std::exchange(rest_, rest_.substr(std::min(count, rest_.size()))).substr(0, count);
  }
  std::string_view take_rest() noexcept { return take(rest_.size()); }

  /// Up to the next zero byte.
  std::string_view take_text() noexcept {
    const std::string_view text = take(std::min(rest_.find('\0'), rest_.size()));
    take(1);
    return text;
  }

  std::size_t below(std::size_t end) noexcept {
    std::size_t number = 0;
    for (const char byte : take(end > 256 ? 2 : 1)) {
      number = (number << 8U) | static_cast<unsigned char>(byte);
    }
    return number % end;
  }

 private:
  std::string_view rest_;
};

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "It does not hold that " << what << '\n';
  std::abort();
}

/// Each fuzzer defines this.
void try_one(Choices choices);

}  // namespace segue::fuzz
