#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/admin/audit.hpp"
#include "tools/admin/json.hpp"
#include "tools/cli/commands.hpp"

/// What the commands that work on an engine, or on its data, have in common.
namespace segue::cli {

using admin::Json;

/// Throws if the configuration does not tell.
std::filesystem::path data_dir_of(const Target& target);

/// The API of one running engine. A refusal is thrown with its reason.
class Remote {
 public:
  explicit Remote(const Target& target) : data_dir_(data_dir_of(target)) {}

  [[nodiscard]] Json get(const std::string& path) const { return call("GET", path, ""); }
  [[nodiscard]] Json post(const std::string& path, const Json& request) const;

 private:
  [[nodiscard]] Json call(const char* method, const std::string& path, std::string body) const;

  std::filesystem::path data_dir_;
};

/// For what a command does to a data directory without its engine.
void audit(const Target& target, admin::Audit kind, std::string_view action, const Json& details);

/// Adds each `NAME=VALUE` to an object of lists.
void add_assignments(Json& lists, const std::vector<std::string>& assignments);

/// Prints the properties and the body of a message in an answer.
void print_content(const Json& message);

/// A value as it is shown: text without quotes or control characters.
std::string shown(const Json& value);

/// Prints these fields of each row in columns, under their names. Nothing if there are no rows.
void print_table(const Json& rows, const std::vector<std::string>& fields);

}  // namespace segue::cli
