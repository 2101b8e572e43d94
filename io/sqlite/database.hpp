#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;       // NOLINT(readability-identifier-naming)
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace segue::sqlite {

class Error : public std::runtime_error {
 public:
  Error(int code, const std::string& what) : std::runtime_error(what), code_(code) {}

  [[nodiscard]] bool is_damage() const noexcept;
  [[nodiscard]] bool is_full() const noexcept;

 private:
  int code_;
};

struct Blob {
  std::string_view bytes;
};

class Database;

/// The answer to a query. While it lasts, the same query must not be asked again.
class Rows {
 public:
  Rows(const Rows&) = delete;
  Rows(Rows&&) noexcept = default;
  Rows& operator=(const Rows&) = delete;
  Rows& operator=(Rows&&) = delete;
  ~Rows() = default;

  bool next();

  template <std::integral Number = std::int64_t>
  [[nodiscard]] Number number(int column) const noexcept {
    return static_cast<Number>(integer(column));
  }

  /// It lasts until the next row.
  [[nodiscard]] std::string_view bytes(int column) const noexcept;

 private:
  friend class Database;
  struct Reset {
    void operator()(sqlite3_stmt* statement) const noexcept;
  };

  Rows(const Database& database, sqlite3_stmt* statement) noexcept
      : database_(database), statement_(statement) {}

  [[nodiscard]] std::int64_t integer(int column) const noexcept;
  void bind(std::integral auto number) { bind_integer(static_cast<std::int64_t>(number)); }
  void bind(std::string_view text);
  void bind(Blob blob);
  void bind_integer(std::int64_t number);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, Reset> statement_;
  int bound_ = 0;
};

/// One connection, for one thread at a time.
class Database {
 public:
  enum class Access : std::uint8_t { read, write };

  /// To write, it makes the file if need be, for its owner alone.
  Database(std::filesystem::path file, Access access);

  void execute(const char* script);

  /// `sql` must be a literal, as its address stands for the prepared statement.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, prepare(sql));
    (rows.bind(values), ...);
    return rows;
  }

  /// Returns how many rows it changed.
  template <class... Values>
  int run(const char* sql, const Values&... values) {
    query(sql, values...).next();
    return changes();
  }

  [[nodiscard]] int version();

  /// Runs `work` as a whole or not at all.
  template <class Work>
  void transact(Work work) {
    execute("BEGIN IMMEDIATE");
    try {
      work();
      execute("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  friend class Rows;
  struct Close {
    void operator()(sqlite3* connection) const noexcept;
    void operator()(sqlite3_stmt* statement) const noexcept;
  };

  sqlite3_stmt* prepare(const char* sql);
  [[nodiscard]] int changes() const noexcept;
  void roll_back() noexcept;
  void check(int code) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace segue::sqlite
