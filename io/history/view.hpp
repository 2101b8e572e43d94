#pragma once

#include <filesystem>
#include <optional>
#include <unordered_map>
#include <vector>

#include "io/history/records.hpp"
#include "io/history/tables.hpp"
#include "kernel/store/stored_name.hpp"

namespace segue::history {

/// The index at one moment, as one asker may see it.
class View {
 public:
  View(const std::filesystem::path& file, journal::Folder& journal, const Lockers& visible);

  [[nodiscard]] bool shows(const Row& row) const;

  /// In order, whether it shows them or not.
  [[nodiscard]] std::vector<Row> stays(MessageId id);

  [[nodiscard]] Step describe(const Row& row, std::size_t index);

  journal::Folder& folder;
  Tables tables;
  Records records;
  std::optional<Terms> lockers;

 private:
  const StoredName& name_of(const Mark& mark);
  std::optional<Direction> entrance_at(const Row& row, std::size_t index);

  std::unordered_map<Label, StoredName> names_;
};

// The questions of `Index`.
Matches search(View& view, const Query& query);
Path trace_path(View& view, MessageId id);
std::optional<Content> read_content(View& view, MessageId id, std::size_t step);

}  // namespace segue::history
