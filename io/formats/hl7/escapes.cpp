#include "io/formats/hl7/escapes.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <stdexcept>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/charset/names.hpp"

namespace segue::hl7 {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view hex_digits = "0123456789ABCDEFabcdef";
constexpr std::string_view letters = "FSRETP";

/// In the order of `letters`.
std::string signs_of(const Delimiters& signs) {
  return {signs.field,  signs.component,    signs.repetition,
          signs.escape, signs.subcomponent, signs.truncation};
}

bool is_formatting(std::string_view sequence) noexcept {
  if (sequence == "H" || sequence == "N" || sequence.starts_with('Z')) return true;
  if (sequence.starts_with('C') || sequence.starts_with('M')) {  // A change of character set.
    return (sequence.size() == 5 || sequence.size() == 7) &&
           sequence.find_first_not_of(hex_digits, 1) == nowhere;
  }
  constexpr std::array commands{".br", ".sp", ".fi", ".nf", ".in", ".ti", ".sk", ".ce"};
  return std::ranges::contains(commands, sequence.substr(0, 3)) &&
         sequence.find_first_not_of("+- 0123456789", 3) == nowhere;
}

/// By their spelling in lower case, since a script may have changed that with the rest of the text.
std::map<std::string, std::string_view> formatting_in(std::string_view raw, char mark) {
  std::map<std::string, std::string_view> found;
  for (std::size_t open = raw.find(mark); open != nowhere;) {
    const std::size_t close = raw.find(mark, open + 1);
    if (close == nowhere) break;
    const std::string_view sequence = raw.substr(open + 1, close - open - 1);
    if (is_formatting(sequence)) found.emplace(text::lower(sequence), sequence);
    const bool is_sequence =
        sequence.size() == 1 || is_formatting(sequence) || !hex_bytes(sequence).empty();
    open = is_sequence ? raw.find(mark, close + 1) : close;
  }
  return found;
}

}  // namespace

std::string hex_bytes(std::string_view sequence) {
  if (!sequence.starts_with('X') || sequence.size() % 2 == 0 ||
      sequence.find_first_not_of(hex_digits, 1) != nowhere) {
    return {};
  }
  if (sequence.size() == 5 && sequence.starts_with("X00"))
    sequence.remove_prefix(2);  // As HAPI writes a CR.
  std::string bytes;
  for (const char* pair = sequence.begin() + 1; pair != sequence.end(); pair += 2) {
    unsigned byte = 0;
    std::from_chars(pair, pair + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string encode_safely(std::string_view text, std::string_view charset,
                          const Delimiters& delimiters) {
  std::string bytes = charset::encode(text, charset);
  const charset::Disguise disguise = charset::disguise_of(charset::standard_name(charset));
  if (disguise == charset::Disguise::none) return bytes;
  const auto is_sign = [signs = signs_of(delimiters)](char each) {
    return signs.find(each) != nowhere;
  };
  if (std::ranges::count_if(charset::unmask(bytes, disguise), is_sign) !=
      std::ranges::count_if(text, is_sign)) {
    throw std::runtime_error("the text has a character that " + std::string(charset) +
                             " writes as a delimiter");
  }
  return bytes;
}

std::string escape(std::string_view text, const Delimiters& delimiters, std::string_view replaced) {
  const std::map<std::string, std::string_view> formatting =
      formatting_in(replaced, delimiters.escape);
  const std::string signs = signs_of(delimiters);
  const char mark = delimiters.escape;
  std::array<bool, 256> is_special{};
  std::fill_n(is_special.begin(), ' ', true);
  is_special['\t'] = false;
  for (const char sign : signs) is_special[static_cast<unsigned char>(sign)] = true;
  const auto needs_escape = [&](char each) { return is_special[static_cast<unsigned char>(each)]; };

  std::string escaped;
  escaped.reserve(text.size());
  for (const char* next = text.begin();;) {
    const char* found = std::find_if(next, text.end(), needs_escape);
    escaped.append(next, found);
    if (found == text.end()) return escaped;
    if (mark == '\r') {
      throw std::runtime_error("the value needs escaping, and MSH-2 has no escape character");
    }
    next = found + 1;
    const char* close = *found == mark ? std::find_if(next, text.end(), needs_escape) : text.end();
    escaped += mark;
    const bool is_sequence = close != text.end() && *close == mark && !formatting.empty();
    if (const auto kept =
            is_sequence ? formatting.find(text::lower({next, close})) : formatting.end();
        kept != formatting.end()) {
      escaped += kept->second;
      next = close + 1;
    } else if (const auto byte = static_cast<unsigned char>(*found); byte < ' ') {
      escaped += {'X', hex_digits[byte / 16], hex_digits[byte % 16]};
    } else {
      escaped += letters[signs.find(*found)];
    }
    escaped += mark;
  }
}

std::string unescape(std::string_view bytes, std::string_view signs, const Delimiters& delimiters) {
  const std::string meanings = signs_of(delimiters);
  std::string text;
  for (std::size_t at = 0;;) {
    const std::size_t open = signs.find(delimiters.escape, at);
    const std::size_t close = open != nowhere ? signs.find(delimiters.escape, open + 1) : nowhere;
    if (close == nowhere) return text += bytes.substr(at);
    text += bytes.substr(at, open - at);
    const std::string_view sequence = bytes.substr(open + 1, close - open - 1);
    const std::size_t letter = sequence.size() == 1 ? letters.find(sequence[0]) : nowhere;
    at = close + 1;
    if (letter != nowhere && meanings[letter] != '\r') {
      text += meanings[letter];
    } else if (const std::string hex = hex_bytes(sequence); !hex.empty()) {
      text += hex;
    } else {
      // After a lone escape character, the next may begin a real sequence.
      if (!is_formatting(sequence)) --at;
      text += bytes.substr(open, at - open);
    }
  }
}

}  // namespace segue::hl7
