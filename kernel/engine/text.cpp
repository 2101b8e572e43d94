#include <segue/text.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iomanip>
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

std::string size(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const auto unit = static_cast<std::size_t>(std::bit_width(bytes | 1U) - 1) / 10;
  return join(std::fixed, std::setprecision(unit > 0 ? 1 : 0),
              std::ldexp(static_cast<double>(bytes), -10 * static_cast<int>(unit)), " ",
              units[unit]);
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

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return result;
}

bool equal_but_for_case(std::string_view one, std::string_view other) noexcept {
  const auto fold = [](char letter) { return lower(letter); };
  return std::ranges::equal(one, other, {}, fold, fold);
}

}  // namespace segue::text
