#include "io/history/tables.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <limits>

namespace segue::history {
namespace {

using Access = sqlite::Database::Access;

constexpr int layout_version = 1;

constexpr const char* layout = R"(
  PRAGMA auto_vacuum = INCREMENTAL;
  PRAGMA journal_mode = WAL;
  BEGIN;
  CREATE TABLE progress(only INTEGER PRIMARY KEY, packed BLOB);
  CREATE TABLE names(label INTEGER PRIMARY KEY, name TEXT);
  CREATE TABLE eras(segment INTEGER PRIMARY KEY, rows INTEGER, first_ns INTEGER, last_ns INTEGER);
  CREATE TABLE stays(number INTEGER PRIMARY KEY, id INTEGER, ordinal INTEGER, parent INTEGER,
                     packed BLOB);
  CREATE INDEX by_id ON stays(id, ordinal);
  CREATE INDEX by_parent ON stays(parent, id) WHERE parent != 0;
  CREATE TABLE postings(segment INTEGER, term INTEGER, first INTEGER, others BLOB,
                        PRIMARY KEY(segment, term, first)) WITHOUT ROWID;
  PRAGMA user_version = 1;
  COMMIT;
)";

// A power loss may take the last transactions, which are then read from the journal again.
constexpr const char* writing_settings = R"(
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = OFF;
  PRAGMA cache_size = -16384;
  PRAGMA journal_size_limit = 4194304;
)";

}  // namespace

Tables::Tables(const std::filesystem::path& file, Access access) : database_(file, access) {
  database_.execute(access == Access::write ? writing_settings : "BEGIN");
  if (access == Access::write && database_.version() == 0) database_.execute(layout);
  if (database_.version() != layout_version) {
    throw sqlite::Error(SQLITE_NOTADB, file.string() + " has another layout");
  }
}

Progress Tables::progress() {
  sqlite::Rows rows = database_.query("SELECT packed FROM progress");
  return rows.next() ? journal::Fields(rows.bytes(0)).take<Progress>() : Progress();
}

std::vector<Era> Tables::eras() {
  std::vector<Era> found;
  for (auto rows = database_.query("SELECT * FROM eras ORDER BY segment DESC"); rows.next();) {
    found.push_back({rows.number<journal::Segment>(0), rows.number<std::uint32_t>(1),
                     rows.number(2), rows.number(3)});
  }
  return found;
}

std::string Tables::name(Label label) {
  sqlite::Rows rows = database_.query("SELECT name FROM names WHERE label = ?", label);
  return std::string(rows.next() ? rows.bytes(0) : "");
}

std::optional<Row> Tables::row(RowNumber number) {
  sqlite::Rows rows = database_.query("SELECT packed FROM stays WHERE number = ?", number);
  return rows.next() ? std::optional(Row::unpack(number, rows.bytes(0))) : std::nullopt;
}

std::vector<Row> Tables::stays(MessageId id, std::size_t most) {
  std::vector<Row> found;
  sqlite::Rows rows =
      database_.query("SELECT number, packed FROM stays WHERE id = ? ORDER BY ordinal DESC", id);
  while (found.size() < most && rows.next()) {
    found.push_back(Row::unpack(rows.number<RowNumber>(0), rows.bytes(1)));
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<MessageId> Tables::children(MessageId id, std::size_t most) {
  std::vector<MessageId> found;
  sqlite::Rows rows =
      database_.query("SELECT DISTINCT id FROM stays WHERE parent = ? AND parent != 0", id);
  while (found.size() < most && rows.next()) found.push_back(rows.number<MessageId>(0));
  return found;
}

void Tables::look_up(journal::Segment segment, Term term, std::vector<std::uint32_t>& turns) {
  sqlite::Rows rows = database_.query(
      "SELECT first, others FROM postings WHERE segment = ? AND term = ?", segment, term);
  while (rows.next()) {
    turns.push_back(rows.number<std::uint32_t>(0));
    for (journal::Fields others(rows.bytes(1)); !others.rest().empty();) {
      turns.push_back(others.take<std::uint32_t>());
    }
  }
}

void Tables::store(std::span<Row* const> rows, std::span<const std::pair<Label, std::string>> names,
                   Progress& progress) {
  database_.transact([&] {
    Postings postings;
    std::string packed;
    Era era{.first_ns = std::numeric_limits<std::int64_t>::max()};
    for (const Row* row : rows) {
      if (row->number != 0) database_.run("DELETE FROM stays WHERE number = ?", row->number);
      const std::uint32_t turn = ++progress.rows;
      row->pack(packed);
      database_.run("INSERT INTO stays VALUES(?, ?, ?, ?, ?)", row_number(progress.segment, turn),
                    row->id, row->ordinal, row->parent, sqlite::Blob{packed});
      row->for_each_term([&](Term term) { postings.emplace_back(term, turn); });
      era.first_ns = std::min(era.first_ns, row->marks.front().time_ns);
      era.last_ns = std::max(era.last_ns, row->marks.back().time_ns);
    }
    post(progress.segment, postings);
    database_.run(
        "INSERT INTO eras VALUES(?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
        "SET rows = ?2, first_ns = min(first_ns, ?3), last_ns = max(last_ns, ?4)",
        progress.segment, progress.rows, era.first_ns, era.last_ns);
    for (const auto& [label, name] : names)
      database_.run("REPLACE INTO names VALUES(?, ?)", label, name);
    database_.run("REPLACE INTO progress VALUES(1, ?)", sqlite::Blob{journal::bytes_of(progress)});
  });
}

// A term that thousands of rows share costs one insertion.
void Tables::post(journal::Segment segment, Postings& postings) {
  std::ranges::sort(postings);
  postings.erase(std::ranges::unique(postings).begin(), postings.end());
  std::string others;
  for (auto next = postings.begin(); next != postings.end(); others.clear()) {
    const auto [term, first] = *next++;
    for (; next != postings.end() && next->first == term; ++next)
      journal::put(others, next->second);
    database_.run("INSERT INTO postings VALUES(?, ?, ?, ?)", segment, term, first,
                  sqlite::Blob{others});
  }
}

void Tables::forget(journal::Segment segment) {
  database_.transact([&] {
    database_.run("DELETE FROM stays WHERE number BETWEEN ? AND ?", row_number(segment, 0),
                  row_number(segment, std::numeric_limits<std::uint32_t>::max()));
    database_.run("DELETE FROM postings WHERE segment = ?", segment);
    database_.run("DELETE FROM eras WHERE segment = ?", segment);
  });
  database_.execute("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)");
}

}  // namespace segue::history
