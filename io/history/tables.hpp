#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/history/row.hpp"
#include "io/sqlite/database.hpp"

namespace segue::history {

/// How far the journal has been read.
struct Progress {
  journal::Segment segment = 0;
  std::uint32_t rows = 0;  ///< Numbered in that segment.
  std::uint64_t offset = 0;

  /// The last batch, by which to tell that the journal is still the same one.
  std::uint64_t last_offset = 0;
  journal::BatchHeader last{};
};

/// The rows of one segment.
struct Era {
  journal::Segment segment = 0;
  std::uint32_t rows = 0;
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
};

/// All the SQL of the index. To read, it sees the index as it was at one moment.
class Tables {
 public:
  /// Throws `sqlite::Error`, as damage if the file has another layout.
  Tables(const std::filesystem::path& file, sqlite::Database::Access access);

  [[nodiscard]] Progress progress();
  [[nodiscard]] std::vector<Era> eras();  ///< Newest first.
  [[nodiscard]] std::string name(Label label);
  [[nodiscard]] std::optional<Row> row(RowNumber number);

  /// The last so many stays of a message, in order.
  [[nodiscard]] std::vector<Row> stays(MessageId id, std::size_t most);
  [[nodiscard]] std::vector<MessageId> children(MessageId id, std::size_t most);

  /// Adds the turns of the rows that have a term. Some of those may have moved on since.
  void look_up(journal::Segment segment, Term term, std::vector<std::uint32_t>& turns);

  /// Stores rows under new numbers, and what else has been read with them.
  void store(std::span<Row* const> rows, std::span<const std::pair<Label, std::string>> names,
             Progress& progress);
  void forget(journal::Segment segment);

 private:
  using Postings = std::vector<std::pair<std::int64_t, std::uint32_t>>;
  void post(journal::Segment segment, Postings& postings);

  sqlite::Database database_;
};

}  // namespace segue::history
