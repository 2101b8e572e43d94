#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/framing/find_either.hpp"

/// The names, delimiters and ends of segments.
namespace segue::hl7 {

/// Component, repetition, escape, subcomponent, and from version 2.7 truncation.
inline constexpr std::size_t most_encoding_characters = 5;

constexpr bool can_delimit(char byte) noexcept {
  const bool is_letter = (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
  return byte > ' ' && byte < '\x7F' && !is_letter && (byte < '0' || byte > '9');
}

/// The first three letters of a segment, as they lie in memory.
constexpr std::uint32_t code_of(std::string_view name) noexcept {
  const auto letter = [name](std::size_t at) {
    return std::uint32_t{static_cast<unsigned char>(name[at])};
  };
  return letter(0) | (letter(1) << 8U) | (letter(2) << 16U);
}

inline std::string name_of(std::uint32_t code) {
  return {static_cast<char>(code), static_cast<char>(code >> 8U), static_cast<char>(code >> 16U)};
}

inline constexpr std::uint32_t msh = code_of("MSH");

/// These declare delimiters, and their first field is the separator itself.
constexpr bool is_header(std::uint32_t code) noexcept {
  return code == msh || code == code_of("BHS") || code == code_of("FHS");
}

constexpr bool begins_with_header(std::string_view text) noexcept {
  return text.size() > 4 && is_header(code_of(text)) && can_delimit(text[3]);
}

/// Removes and returns what comes before the first `separator`.
inline std::string_view take_field(std::string_view& rest, char separator) noexcept {
  const auto length = static_cast<std::size_t>(std::ranges::find(rest, separator) - rest.begin());
  const std::string_view field = rest.substr(0, length);
  rest.remove_prefix(std::min(length + 1, rest.size()));
  return field;
}

/// Removes and returns the next line that is not empty, whether lines end in CR, LF or both.
inline std::string_view take_segment(std::string_view& rest) noexcept {
  const auto is_line_end = [](char byte) { return byte == '\r' || byte == '\n'; };
  const auto* begin = std::ranges::find_if_not(rest, is_line_end);
  const auto* end =
      rest.begin() +
      io::find_either(rest, static_cast<std::size_t>(begin - rest.begin()), '\r', '\n');
  rest = {end, rest.end()};
  return {begin, end};
}

}  // namespace segue::hl7
