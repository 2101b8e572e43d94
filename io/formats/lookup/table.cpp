#include <segue/lookup.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <stdexcept>
#include <utility>

#include <segue/problem.hpp>
#include <segue/text.hpp>

#include "io/formats/lookup/csv.hpp"

namespace segue {
namespace {

constexpr std::size_t most_columns = 256;

[[noreturn]] void refuse(std::size_t line, std::string cause) {
  throw SetupError({{.cause = std::move(cause), .line = line}});
}

void check_header(const csv::Record& header) {
  if (header.cells.size() > most_columns) refuse(header.line, "a table has 256 columns at most");
  std::set<std::string> seen;
  for (const std::string& name : header.cells) {
    if (name.empty()) refuse(header.line, text::join("column ", seen.size() + 1, " has no name"));
    if (!seen.insert(text::lower(name)).second) {
      refuse(header.line, "two columns are named " + text::quote(name));
    }
  }
}

}  // namespace

LookupTable::LookupTable(std::string name, std::string_view csv, const LookupOptions& options)
    : name_(std::move(name)) {
  std::vector<csv::Record> records = csv::read(csv, options.separator);
  if (records.empty()) refuse(1, "the table is empty; its first row must name the columns");
  check_header(records[0]);
  columns_ = std::move(records[0].cells);
  try {
    for (const std::string& each : options.key) key_.push_back(column(each));
  } catch (const std::invalid_argument& error) {
    refuse(records[0].line, error.what());
  }
  if (key_.empty()) key_.push_back(0);

  std::vector<std::size_t> lines;
  for (auto& [line, cells] : std::span(records).subspan(1)) {
    if (cells.size() > columns_.size()) {
      refuse(line,
             text::join("this row has ", cells.size(), " cells, and the header ", columns_.size(),
                        "; the first row must name every column, and a cell that has the separator "
                        "needs quotes"));
    }
    cells.resize(columns_.size());
    std::ranges::move(cells, std::back_inserter(cells_));
    lines.push_back(line);
  }
  for (std::size_t each = 0; each < columns_.size(); ++each) {
    std::vector<std::size_t>& order = orders_.emplace_back(lines.size());
    std::ranges::iota(order, 0);
    std::ranges::sort(order, {},
                      [&](std::size_t number) -> std::string_view { return row(number)[each]; });
  }
  require_unique_keys(lines);
}

void LookupTable::require_unique_keys(std::span<const std::size_t> lines) const {
  const auto goes_before = [this](std::size_t one, std::size_t other) {
    for (const std::size_t each : key_) {
      if (const auto order = row(one)[each] <=> row(other)[each]; std::is_neq(order)) {
        return std::is_lt(order);
      }
    }
    return false;
  };
  std::set<std::size_t, decltype(goes_before)> keys(goes_before);
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const std::size_t first = *keys.insert(number).first;
    if (std::ranges::equal(row(first), row(number))) continue;
    refuse(lines[number],
           text::join("this row has the same key as that in line ", lines[first],
                      "; if rows differ by more than ", text::quote(columns_[key_.back()]),
                      ", name those columns in key"));
  }
}

std::size_t LookupTable::column(std::string_view name) const {
  const auto found =
      std::ranges::find_if(columns_, [wanted = text::trim(name)](const std::string& each) {
        return text::equal_but_for_case(each, wanted);
      });
  if (found != columns_.end()) return static_cast<std::size_t>(found - columns_.begin());
  const std::vector<std::string_view> names(columns_.begin(), columns_.end());
  throw std::invalid_argument(
      text::join("the table ", name_, " has no column ", text::quote(name), suggest(name, names)));
}

LookupTable::Row LookupTable::find(std::span<const Wanted> wanted) const {
  if (wanted.empty()) throw std::runtime_error("a look-up needs the value of at least one column");
  std::span<const std::size_t> fewest = orders_[0];
  for (const auto& [column, value] : wanted) {
    const std::span<const std::size_t> rows = std::ranges::equal_range(
        orders_[column], std::string_view(value), {},
        [this, at = column](std::size_t number) -> std::string_view { return row(number)[at]; });
    if (rows.size() < fewest.size()) fewest = rows;
  }
  Row found;
  for (const std::size_t number : fewest) {
    const Row each = row(number);
    if (!std::ranges::all_of(wanted,
                             [each](const Wanted& one) { return each[one.column] == one.value; })) {
      continue;
    }
    if (!found.empty() && !std::ranges::equal(found, each)) {
      throw std::runtime_error("several rows of the table " + name_ + " have what was looked up");
    }
    found = each;
  }
  return found;
}

Subject looked_up(Subject code, std::shared_ptr<const LookupTable> table, std::string_view column,
                  std::optional<std::string> otherwise) {
  if (table->key().size() > 1) {
    throw std::invalid_argument("the key of the table " + table->name() +
                                " has several columns, so only a script can use it");
  }
  const std::size_t result = table->column(column);
  return [code = std::move(code), table = std::move(table), result,
          otherwise = std::move(otherwise)](const Message& message, const ValueVisitor& visit) {
    bool has_code = false;
    const auto translate = [&](std::string_view value) {
      has_code = true;
      const std::array wanted{LookupTable::Wanted{table->key()[0], std::string(value)}};
      const LookupTable::Row row = table->find(wanted);
      if (row.empty() && !otherwise) {
        throw std::runtime_error(
            text::join("the table ", table->name(), " has no row for this message's ",
                       value.empty() ? "empty " : "", table->columns()[wanted[0].column]));
      }
      visit(row.empty() ? *otherwise : row[result]);
    };
    code(message, translate);
    if (!has_code) translate("");
  };
}

}  // namespace segue
