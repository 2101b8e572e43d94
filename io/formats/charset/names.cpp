#include "io/formats/charset/names.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include <segue/text.hpp>

namespace segue::charset {
namespace {

constexpr char escape = '\x1B';
constexpr std::string_view iso_8859 = "ISO-8859-";

struct Alias {
  std::string_view given;
  std::string_view standard;
};

/// Of several for one set, the first is written to MSH-18. That a header can be read at all shows
/// that it is not in UTF-16 or UTF-32, whatever it says.
constexpr auto aliases = std::to_array<Alias>({
    {"UNICODE UTF-8", utf8},
    {"", utf8},
    {"UTF8", utf8},
    {"UNICODE", utf8},
    {"UNICODE UTF-16", utf8},
    {"UNICODE UTF-32", utf8},
    {"ASCII", ascii},
    {"ISO IR6", ascii},
    {"US-ASCII", ascii},
    {"8859/1", "ISO-8859-1"},
    {"LATIN1", "ISO-8859-1"},
    {"LATIN-1", "ISO-8859-1"},
    {"ISO IR100", "ISO-8859-1"},
    {"ISO IR87", "ISO-2022-JP"},
    {"ISO IR14", "ISO-2022-JP"},
    {"ISO IR159", "ISO-2022-JP-2"},
    {"GB 18030-2000", "GB18030"},
    {"KS X 1001", "EUC-KR"},
    {"CNS 11643-1992", "EUC-TW"},
    {"BIG-5", "BIG5"},
    // iconv's own has no backslash or tilde.
    {"CP932", "CP932"},
    {"SHIFT_JIS", "CP932"},
    {"SHIFT-JIS", "CP932"},
    {"SJIS", "CP932"},
});

}  // namespace

std::string standard_name(std::string_view name) {
  std::string upper = text::upper(text::trim(name));
  if (const auto* alias = std::ranges::find(aliases, upper, &Alias::given);
      alias != aliases.end()) {
    return std::string(alias->standard);
  }
  return upper.starts_with("8859/") ? std::string(iso_8859) + upper.substr(5) : upper;
}

std::string hl7_name(std::string_view name) {
  std::string standard = standard_name(name);
  if (standard.starts_with(iso_8859)) return "8859/" + standard.substr(iso_8859.size());
  const auto* alias = std::ranges::find(aliases, standard, &Alias::standard);
  return alias != aliases.end() ? std::string(alias->given) : standard;
}

Disguise disguise_of(std::string_view standard_name) noexcept {
  const auto begins = [standard_name](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(
        starts, [&](std::string_view each) { return standard_name.starts_with(each); });
  };
  if (begins({"BIG5", "GB18030", "GBK", "UHC", "CP936", "CP949", "CP950", "WINDOWS-936"})) {
    return Disguise::double_byte;
  }
  if (begins({"SHIFT", "SJIS", "CP932", "WINDOWS-31J"})) return Disguise::shift_jis;
  return begins({"ISO-2022-JP"}) ? Disguise::iso_2022 : Disguise::none;
}

std::string unmask(std::string_view bytes, Disguise disguise) {
  constexpr char blank = '\x80';
  std::string result(bytes);
  bool is_shifted = false;
  for (std::size_t at = 0; at + 1 < result.size() && disguise != Disguise::none; ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    if (disguise == Disguise::iso_2022) {
      if (bytes[at] == escape) is_shifted = bytes[at + 1] == '$';
      if (is_shifted || bytes[at] == escape) result[at + 1] = blank;
    } else if (byte > 0x80 && (disguise == Disguise::double_byte || byte < 0xA0 || byte >= 0xE0)) {
      result[++at] = blank;
    }
  }
  return result;
}

bool ends_within_character(std::string_view bytes, Disguise disguise) {
  return disguise != Disguise::none && !unmask(std::string(bytes) + '|', disguise).ends_with('|');
}

bool is_plain(std::string_view bytes) noexcept {
  unsigned char found = 0;  // Without an early end, the compiler can use vectors.
  for (const char byte : bytes) found |= static_cast<unsigned char>(byte == escape ? '\x80' : byte);
  return found < 0x80;
}

}  // namespace segue::charset
