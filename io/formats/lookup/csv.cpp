#include "io/formats/lookup/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include <segue/problem.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"

namespace segue::csv {
namespace {

/// With its line end.
std::string_view take_line(std::string_view& rest) noexcept {
  std::size_t size = std::min(rest.find_first_of("\r\n"), rest.size());
  size += rest.substr(size).starts_with("\r\n") ? 2U : 1U;
  return std::exchange(rest, rest.substr(std::min(size, rest.size()))).substr(0, size);
}

char find_separator(std::string_view text) {
  std::string_view rest = io::from_content(text);
  std::string found;
  bool is_quoted = false;
  for (const char each : text::trim(take_line(rest))) {
    is_quoted = is_quoted != (each == '"');
    if (!is_quoted && (each == ',' || each == ';' || each == '\t') && !found.contains(each)) {
      found += each;
    }
  }
  if (found.size() > 1) {
    throw SetupError({{.cause = "the header has more than one of comma, semicolon and tab, so the "
                                "separator must be given",
                       .line = 1}});
  }
  return found.empty() ? ',' : found[0];
}

/// Text that was pasted from a web page brings no-break spaces.
std::string_view trim_cell(std::string_view cell) noexcept {
  constexpr std::string_view no_break = "\xC2\xA0";
  for (std::size_t before = 0; std::exchange(before, cell.size()) != cell.size();) {
    cell = text::trim(cell.substr(cell.starts_with(no_break) ? no_break.size() : 0));
    cell.remove_suffix(cell.ends_with(no_break) ? no_break.size() : 0);
  }
  return cell;
}

struct Records {
  static void on_cell(void* bytes, std::size_t size, void* self) {
    std::string cell(trim_cell({static_cast<const char*>(bytes), size}));
    for (std::size_t at = 0; (at = cell.find("\r\n", at)) != std::string::npos;) cell.erase(at, 1);
    static_cast<Records*>(self)->open.cells.push_back(std::move(cell));
  }
  static void on_row(int /*end*/, void* self) {
    auto& [all, open] = *static_cast<Records*>(self);
    while (!open.cells.empty() && open.cells.back().empty()) open.cells.pop_back();
    if (!open.cells.empty()) all.push_back({open.line, std::exchange(open.cells, {})});
  }

  std::vector<Record> all;
  Record open;
};

}  // namespace

std::vector<Record> read(std::string_view text, std::optional<char> separator) {
  Records records;
  text = io::without_mark(text);
  if (text.contains('\0')) {
    throw SetupError({{.cause = "the file is not text; save it as CSV", .line = 1}});
  }
  if (text.size() > 4 && text::lower(text.substr(0, 4)) == "sep=") {
    const char declared = text[4];
    take_line(text);
    separator = separator.value_or(declared);
    ++records.open.line;
  }
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  const char delimiter = separator ? *separator : find_separator(text);
  csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
  csv_set_space_func(&parser, [](unsigned char each) { return each == ' ' ? 1 : 0; });

  bool is_right = true;
  while (is_right && !text.empty()) {
    ++records.open.line;
    const std::string_view line = take_line(text);
    is_right = csv_parse(&parser, line.begin(), line.size(), Records::on_cell, Records::on_row,
                         &records) == line.size();
  }
  if (!is_right || csv_fini(&parser, Records::on_cell, Records::on_row, &records) != 0) {
    throw SetupError(
        {{.cause =
              R"(a quotation mark is out of place or not closed; a cell that has one is written as "5"" tube")",
          .line = records.open.line}});
  }
  return std::move(records.all);
}

}  // namespace segue::csv
