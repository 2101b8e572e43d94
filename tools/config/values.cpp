#include "tools/config/values.hpp"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include <segue/text.hpp>

namespace segue::config {
namespace {

using Units = std::map<std::string, double>;

std::optional<std::int64_t> parse_quantity(std::string_view text, const Units& units) {
  text = text::trim(text);
  double number = 0;
  const auto [stop, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  const auto unit = units.find(text::lower(text::trim({stop, text.end()})));
  if (error != std::errc() || unit == units.end()) return std::nullopt;
  const double value = number * unit->second;
  return value >= 0 && value < 0x1p62 ? std::optional(std::llround(value)) : std::nullopt;
}

}  // namespace

std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text) {
  const auto count = parse_quantity(text, {{"ns", 1},
                                           {"us", 1e3},
                                           {"ms", 1e6},
                                           {"s", 1e9},
                                           {"m", 60e9},
                                           {"min", 60e9},
                                           {"h", 3600e9},
                                           {"d", 86400e9}});
  return count ? std::optional(std::chrono::nanoseconds(*count)) : std::nullopt;
}

std::optional<std::size_t> parse_size(std::string_view text) {
  return parse_quantity(text, {{"b", 1},
                               {"kb", 1e3},
                               {"mb", 1e6},
                               {"gb", 1e9},
                               {"kib", 0x1p10},
                               {"mib", 0x1p20},
                               {"gib", 0x1p30}});
}

std::string expand_environment(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("$${")) {
      result += "${";
      text.remove_prefix(3);
    } else if (text.starts_with("${")) {
      const std::size_t close = text.find('}');
      if (close == std::string_view::npos) {
        throw std::invalid_argument("${ is not closed; write $${ for the characters themselves");
      }
      const std::string name(text.substr(2, close - 2));
      const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): none is set
      if (value == nullptr) {
        throw std::invalid_argument("the environment variable " + text::quote(name) +
                                    " is not set");
      }
      result += value;
      text.remove_prefix(close + 1);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace segue::config
