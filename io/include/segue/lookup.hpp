#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/condition.hpp>

/// Tables for translating codes. Link `segue::lookup`.
namespace segue {

struct LookupOptions {
  /// The columns that tell one row from all others. By default, the first.
  std::vector<std::string> key{};

  /// By default, whichever of comma, semicolon and tab the header has.
  std::optional<char> separator{};
};

/// Any thread may read it. Column names ignore letter case, and values do not.
class LookupTable {
 public:
  using Row = std::span<const std::string>;

  struct Wanted {
    std::size_t column;
    std::string value;
  };

  /// From CSV in UTF-8, whose first row names the columns. Throws `SetupError`, with the line.
  LookupTable(std::string name, std::string_view csv, const LookupOptions& options = {});

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] Row columns() const noexcept { return columns_; }
  [[nodiscard]] std::span<const std::size_t> key() const noexcept { return key_; }

  /// Throws `std::invalid_argument`.
  [[nodiscard]] std::size_t column(std::string_view name) const;

  /// The row that has all these values, or an empty one. If rows that differ have them, it throws
  /// `std::runtime_error` and does not guess.
  [[nodiscard]] Row find(std::span<const Wanted> wanted) const;

 private:
  [[nodiscard]] Row row(std::size_t number) const noexcept {
    return Row(cells_).subspan(number * columns_.size(), columns_.size());
  }
  void require_unique_keys(std::span<const std::size_t> lines) const;

  std::string name_;
  std::vector<std::string> columns_;
  std::vector<std::size_t> key_;
  std::vector<std::string> cells_;
  std::vector<std::vector<std::size_t>> orders_;  // For each column, the rows by its values.
};

/// Translates each value of `code` by the table's key, which must be one column. A code that is
/// missing, or not in the table, gives `otherwise`, or else fails the message. Throws
/// `std::invalid_argument`.
Subject looked_up(Subject code, std::shared_ptr<const LookupTable> table, std::string_view column,
                  std::optional<std::string> otherwise = {});

}  // namespace segue
