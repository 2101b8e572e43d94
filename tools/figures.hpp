#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Measurements as people read them.
namespace segue::figures {

/// To three digits, as `0.25`, `604k` or `38.2M`.
std::string amount(double number);

/// Every digit, as `1,234,567`.
std::string exact(std::uint64_t number);

/// To three digits, as `151 µs`.
std::string time(double ns);

std::string percent(double share);

/// The characters of UTF-8 text.
std::size_t width(std::string_view text);

/// No wider than `most`, ending in an ellipsis if it was.
std::string clip(std::string_view text, std::size_t most);

using Row = std::vector<std::string>;

/// Lines in columns. The first `left` columns are flush left, and the rest flush right.
std::vector<std::string> tabulate(const std::vector<Row>& rows, std::size_t left);

/// Words as lines of at most `most` characters, unless one word is longer.
std::vector<std::string> wrap(std::string_view text, std::size_t most);

}  // namespace segue::figures
