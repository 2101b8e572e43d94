#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace segue::csv {

struct Record {
  std::size_t line = 0;  ///< Where it ends.
  std::vector<std::string> cells{};
};

/// Without what spreadsheets and editors add: blanks around cells, empty cells at the end of a row,
/// empty rows, and Excel's `sep=` line. Throws `SetupError`.
std::vector<Record> read(std::string_view text, std::optional<char> separator);

}  // namespace segue::csv
