#include "tools/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <sstream>

namespace segue::figures {
namespace {

bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::string in_thousands(double number, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; std::abs(number) >= 999.5 && unit + 1 < units.size(); ++unit) number /= 1000;
  const bool is_plain = std::abs(number) >= 999.5 || std::abs(number) < 0.0005;
  return (is_plain ? std::format("{:.0f}", number) : std::format("{:.3g}", number)) +
         units.at(unit);
}

}  // namespace

std::string amount(double number) { return in_thousands(number, {"", "k", "M", "G"}); }
std::string time(double ns) { return in_thousands(ns, {" ns", " µs", " ms", " s"}); }
std::string percent(double share) { return std::format("{:.0f}%", 100 * share); }

std::string exact(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::size_t width(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, begins_character));
}

std::string clip(std::string_view text, std::size_t most) {
  if (width(text) <= most) return std::string(text);
  std::size_t seen = 0;
  const auto* const end = std::ranges::find_if(
      text, [&](char byte) { return begins_character(byte) && ++seen >= most; });
  return std::string(text.begin(), end) + "…";
}

std::vector<std::string> tabulate(const std::vector<Row>& rows, std::size_t left) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width(row[column]));
    }
  }
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - width(row[column]), ' ');
      line += (column < left ? row[column] + padding : padding + row[column]) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::vector<std::string> wrap(std::string_view text, std::size_t most) {
  std::vector<std::string> lines;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (lines.empty() || width(lines.back()) + width(word) >= most) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  return lines;
}

}  // namespace segue::figures
