#include "tools/access/accounts.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "tools/access/secrets.hpp"
#include "tools/figures.hpp"
#include "tools/files.hpp"

namespace segue::access {
namespace {

constexpr std::size_t longest_word = 64;
constexpr std::size_t shortest_password = 12;
constexpr std::size_t longest_password_bytes = 512;

constexpr int layout_version = 1;
constexpr const char* layout = R"(
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS users(name TEXT PRIMARY KEY, password_hash TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS rights(user TEXT REFERENCES users ON DELETE CASCADE, locker TEXT,
                                    level INTEGER, PRIMARY KEY(user, locker));
  CREATE TABLE IF NOT EXISTS tokens(user TEXT REFERENCES users ON DELETE CASCADE, label TEXT,
                                    digest TEXT UNIQUE, PRIMARY KEY(user, label));
  PRAGMA user_version = 1;
  COMMIT;
)";

std::filesystem::path file_in(const std::filesystem::path& data_dir) {
  make_private_directory(data_dir);
  return data_dir / Accounts::file_name;
}

void require_word(std::string_view word, std::string_view what) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("._-@").contains(static_cast<char>(letter));
  };
  if (word.empty() || word.size() > longest_word || !std::ranges::all_of(word, is_allowed)) {
    throw std::invalid_argument(
        text::join(what, " has up to ", longest_word, " ASCII letters, digits and . _ - @"));
  }
}

std::string hash_if_fit(std::string_view password) {
  if (figures::width(password) < shortest_password || password.size() > longest_password_bytes) {
    throw std::invalid_argument(text::join("a password has at least ", shortest_password,
                                           " characters, and at most ", longest_password_bytes,
                                           " bytes"));
  }
  return hash_password(password);
}

}  // namespace

std::string user_name(std::string_view written) { return text::lower(text::trim(written)); }

Accounts::Accounts(const std::filesystem::path& data_dir)
    : database_(file_in(data_dir), sqlite::Database::Access::write) {
  database_.execute("PRAGMA foreign_keys = ON");
  if (database_.version() == 0) database_.execute(layout);
  if (database_.version() != layout_version) {
    throw std::runtime_error((data_dir / file_name).string() + " is of a later version of Segue");
  }
}

template <class Work>
void Accounts::change(std::string_view name, Work work) {
  const std::scoped_lock lock(mutex_);
  const std::string user = user_name(name);
  database_.transact([&] {
    if (!read(user)) throw std::invalid_argument("there is no user " + text::quote(name));
    work(user);
  });
}

void Accounts::add(std::string_view name, std::string_view password, const Rights& rights) {
  const std::string user = user_name(name);
  require_word(user, "a user's name");
  const std::string hash = hash_if_fit(password);
  const std::scoped_lock lock(mutex_);
  database_.transact([&] {
    if (database_.run("INSERT OR IGNORE INTO users VALUES(?, ?)", user, hash) == 0) {
      throw std::invalid_argument("there is a user " + text::quote(user) + " already");
    }
    store(user, rights);
  });
}

void Accounts::set_password(std::string_view name, std::string_view password) {
  const std::string hash = hash_if_fit(password);
  change(name, [&](const std::string& user) {
    database_.run("UPDATE users SET password_hash = ? WHERE name = ?", hash, user);
  });
}

void Accounts::set_rights(std::string_view name, const Rights& rights) {
  change(name, [&](const std::string& user) { store(user, rights); });
}

void Accounts::store(const std::string& name, const Rights& rights) {
  database_.run("DELETE FROM rights WHERE user = ?", name);
  for (const auto& [locker, right] : rights.granted()) {
    database_.run("INSERT INTO rights VALUES(?, ?, ?)", name, locker, static_cast<int>(right));
  }
}

void Accounts::remove(std::string_view name) {
  change(name,
         [&](const std::string& user) { database_.run("DELETE FROM users WHERE name = ?", user); });
}

std::string Accounts::issue_token(std::string_view name, std::string_view label) {
  require_word(label, "a token's label");
  std::string token = "segue_" + new_secret();
  change(name, [&](const std::string& user) {
    if (database_.run("INSERT OR IGNORE INTO tokens VALUES(?, ?, ?)", user, text::lower(label),
                      digest_of(token)) == 0) {
      throw std::invalid_argument(
          text::join(user, " has a token ", text::quote(label), " already"));
    }
  });
  return token;
}

void Accounts::revoke_token(std::string_view name, std::string_view label) {
  change(name, [&](const std::string& user) {
    if (database_.run("DELETE FROM tokens WHERE user = ? AND label = ?", user,
                      text::lower(label)) == 0) {
      throw std::invalid_argument(text::join(user, " has no token ", text::quote(label)));
    }
  });
}

std::optional<User> Accounts::read(const std::string& name) {
  sqlite::Rows found = database_.query("SELECT password_hash FROM users WHERE name = ?", name);
  if (!found.next()) return std::nullopt;
  User user{name, std::string(found.bytes(0))};
  for (auto rows = database_.query("SELECT locker, level FROM rights WHERE user = ?", name);
       rows.next();) {
    user.rights.grant(rows.bytes(0), static_cast<Right>(rows.number(1)));
  }
  for (auto rows = database_.query("SELECT label FROM tokens WHERE user = ?", name); rows.next();) {
    user.tokens.emplace_back(rows.bytes(0));
  }
  return user;
}

std::vector<User> Accounts::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<User> users;
  for (auto rows = database_.query("SELECT name FROM users ORDER BY name"); rows.next();) {
    users.push_back(read(std::string(rows.bytes(0))).value());
  }
  return users;
}

std::optional<User> Accounts::named(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  return read(user_name(name));
}

std::optional<User> Accounts::bearing(std::string_view token) {
  const std::scoped_lock lock(mutex_);
  sqlite::Rows rows = database_.query("SELECT user FROM tokens WHERE digest = ?", digest_of(token));
  return rows.next() ? read(std::string(rows.bytes(0))) : std::nullopt;
}

std::optional<User> Accounts::verify(std::string_view name, std::string_view password) {
  std::optional<User> user = named(name);
  if (!user) hash_password(password);
  return user && is_password_of(user->password_hash, password) ? user : std::nullopt;
}

void Accounts::copy_to(const std::filesystem::path& data_dir) {
  const std::scoped_lock lock(mutex_);
  const std::filesystem::path copy = absolute(data_dir / file_name);
  database_.run("VACUUM INTO ?", copy.string());
  permissions(copy, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

}  // namespace segue::access
