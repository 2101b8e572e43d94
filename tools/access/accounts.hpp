#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/sqlite/database.hpp"
#include "tools/access/rights.hpp"

namespace segue::access {

struct User {
  std::string name;  ///< In lower case.
  std::string password_hash;
  Rights rights{};
  std::vector<std::string> tokens{};  ///< Their labels.
};

/// The users of one data directory. Nothing is cached, so a change by another process holds at
/// once. Any thread may call. A change that makes no sense throws `std::invalid_argument`.
class Accounts {
 public:
  static constexpr const char* file_name = "accounts.sqlite";

  explicit Accounts(const std::filesystem::path& data_dir);

  void add(std::string_view name, std::string_view password, const Rights& rights);
  void set_password(std::string_view name, std::string_view password);
  void set_rights(std::string_view name, const Rights& rights);
  void remove(std::string_view name);

  /// A token has its user's rights. Only its digest is kept.
  [[nodiscard]] std::string issue_token(std::string_view name, std::string_view label);
  void revoke_token(std::string_view name, std::string_view label);

  [[nodiscard]] std::vector<User> all();
  [[nodiscard]] std::optional<User> named(std::string_view name);
  [[nodiscard]] std::optional<User> bearing(std::string_view token);

  /// Takes as long for a name that nobody has.
  [[nodiscard]] std::optional<User> verify(std::string_view name, std::string_view password);

  void copy_to(const std::filesystem::path& data_dir);

 private:
  template <class Work>
  void change(std::string_view name, Work work);
  void store(const std::string& name, const Rights& rights);
  [[nodiscard]] std::optional<User> read(const std::string& name);

  std::mutex mutex_;
  sqlite::Database database_;
};

/// As it is stored and compared.
std::string user_name(std::string_view written);

}  // namespace segue::access
