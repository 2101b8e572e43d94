#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// What character sets are called, and which of them get in the way of looking for ASCII.
namespace segue::charset {

inline constexpr std::string_view utf8 = "UTF-8";
inline constexpr std::string_view ascii = "ASCII";

/// The name for iconv, in upper case, and the same for all common spellings of one set.
std::string standard_name(std::string_view name);

/// The name for MSH-18.
std::string hl7_name(std::string_view name);

/// How the later bytes of a character can look like ASCII.
enum class Disguise : std::uint8_t { none, double_byte, shift_jis, iso_2022 };

Disguise disguise_of(std::string_view standard_name) noexcept;

/// A copy of the same length, with no such byte.
std::string unmask(std::string_view bytes, Disguise disguise);

/// Then whatever is added would be taken for the rest of it.
bool ends_within_character(std::string_view bytes, Disguise disguise);

/// Whether these bytes mean the same in every set that HL7 can be sent in.
bool is_plain(std::string_view bytes) noexcept;

}  // namespace segue::charset
