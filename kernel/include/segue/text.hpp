#pragma once

#include <chrono>
#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>

/// The wording of problems and events.
///
/// Any thread may call these.
namespace segue::text {

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream joined;
  (joined << ... << parts);
  return std::move(joined).str();
}

/// In quotes, shortened if long, and with control characters spelled out.
std::string quote(std::string_view text);

/// With control characters spelled out, so that it stays one line and cannot steer a terminal.
std::string printable(std::string_view text);

/// In the largest unit that divides it, as `250ms` or `30s`.
std::string duration(std::chrono::nanoseconds length);

/// To a tenth of the largest unit that it reaches, as `1.5 MiB`.
std::string size(std::uint64_t bytes);

/// Without white space at either end.
std::string_view trim(std::string_view text) noexcept;

/// ASCII letters in lower case, whatever the locale.
constexpr char lower(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}
std::string lower(std::string_view text);
std::string upper(std::string_view text);

bool equal_but_for_case(std::string_view one, std::string_view other) noexcept;

}  // namespace segue::text
