#include <segue/text.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace segue::text {

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= ' ' && byte != 0x7F) {
      result += letter;
    } else {
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 120;
  return '"' + printable(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

std::string duration(std::chrono::nanoseconds length) {
  constexpr std::array<std::pair<std::int64_t, const char*>, 5> units{{{3'600'000'000'000, "h"},
                                                                       {60'000'000'000, "m"},
                                                                       {1'000'000'000, "s"},
                                                                       {1'000'000, "ms"},
                                                                       {1'000, "us"}}};
  for (const auto& [size, unit] : units) {
    if (length.count() != 0 && length.count() % size == 0) return join(length.count() / size, unit);
  }
  return join(length.count(), "ns");
}

std::string_view trim(std::string_view text) noexcept {
  constexpr std::string_view blank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = lower(letter);
  return result;
}

}  // namespace segue::text
