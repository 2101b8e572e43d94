#include "io/sqlite/database.hpp"

#include <sqlite3.h>
#include <sys/stat.h>

#include <utility>

namespace segue::sqlite {
namespace {

constexpr int busy_timeout_ms = 5000;

}  // namespace

bool Error::is_damage() const noexcept { return code_ == SQLITE_CORRUPT || code_ == SQLITE_NOTADB; }
bool Error::is_full() const noexcept { return code_ == SQLITE_FULL; }

void Rows::Reset::operator()(sqlite3_stmt* statement) const noexcept { sqlite3_reset(statement); }

bool Rows::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) database_.check(code);
  return code == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const noexcept {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Rows::bytes(int column) const noexcept {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Rows::bind_integer(std::int64_t number) {
  database_.check(sqlite3_bind_int64(statement_.get(), ++bound_, number));
}

void Rows::bind(std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_.get(), ++bound_, text.empty() ? "" : text.begin(),
                                      text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::bind(Blob blob) {
  database_.check(sqlite3_bind_blob64(statement_.get(), ++bound_, blob.bytes.begin(),
                                      blob.bytes.size(), SQLITE_TRANSIENT));
}

void Database::Close::operator()(sqlite3* connection) const noexcept { sqlite3_close(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const noexcept {
  sqlite3_finalize(statement);
}

Database::Database(std::filesystem::path file, Access access) : file_(std::move(file)) {
  // Not by open(), since closing any descriptor of a file drops this process's locks on it.
  if (access == Access::write) mknod(file_.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
  sqlite3* opened = nullptr;
  const int flags = access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  const int code =
      sqlite3_open_v2(absolute(file_).c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, busy_timeout_ms);
}

void Database::execute(const char* script) {
  check(sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr));
}

int Database::version() {
  Rows rows = query("PRAGMA user_version");
  return rows.next() ? rows.number<int>(0) : 0;
}

sqlite3_stmt* Database::prepare(const char* sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr));
    statement.reset(prepared);
  }
  return statement.get();
}

int Database::changes() const noexcept { return sqlite3_changes(connection_.get()); }

void Database::roll_back() noexcept {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::check(int code) const {
  if (code != SQLITE_OK)
    throw Error(code, file_.string() + ": " + sqlite3_errmsg(connection_.get()));
}

}  // namespace segue::sqlite
