#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>
#include <segue/hl7_document.hpp>
#include <segue/json.hpp>
#include <segue/xml.hpp>

#include "tools/config/readers.hpp"
#include "tools/files.hpp"

namespace segue::config {
namespace {

constexpr std::size_t largest_table = std::size_t{256} << 20;

Keywords<const Format*> formats() {
  return {{"hl7", &hl7::format()}, {"json", &json::format()}, {"xml", &xml::format()}};
}

/// Returns the place for a new entry, or null.
template <class Entry>
Entry* claim_name(Table& table, std::string& name, std::map<std::string, Entry>& entries) {
  table.require("name");
  if (!table.read("name", name)) return nullptr;
  name = text::trim(name);
  const auto [entry, is_new] = entries.try_emplace(text::lower(name));
  if (!is_new) {
    table.complain("name", "this locker has one named " + text::quote(name) + " already");
  }
  return is_new ? &entry->second : nullptr;
}

/// Each is tried alone, so that a problem has its own line.
Definition::Names read_field_names(Table& table, const Format& format) {
  Definition::Names names;
  table.read_table("fields", [&](Table& inner) {
    const auto refuse = [&inner](const std::string& name, std::string cause) {
      inner.complain(text::lower(name), std::move(cause));
    };
    inner.read_entries(
        [&](const std::string& name, const std::vector<std::string>& paths) {
          try {
            if (paths.size() != 1) return refuse(name, name + " must be one path");
            std::ignore = Definition("trial", format, {{name, paths[0]}});
            names.emplace_back(name, paths[0]);
          } catch (const std::invalid_argument& error) {
            refuse(name, error.what());
          }
        },
        [&](const std::string& name, Table& wrong) {
          wrong.skip_the_rest();
          refuse(name, name + " must be a path in quotes");
        });
  });
  return names;
}

std::string read_csv(const std::filesystem::path& file, const std::string& charset) {
  const TextFile read = read_marked_file(file, largest_table);
  try {
    return charset::decode(read.bytes, read.is_unicode ? "" : charset);
  } catch (const std::runtime_error& error) {
    throw FileError(text::join(
        error.what(),
        R"(; save it as "CSV UTF-8", or give the table a charset such as "windows-1252")"));
  }
}

}  // namespace

Resources::Resources() {
  for (const auto& [name, format] : formats()) definitions.emplace(name, *format);
}

std::vector<Problem> read_definition(const toml::table& source, Resources& resources) {
  std::vector<Problem> problems;
  Table table(source, problems);
  std::string name;
  std::optional<Definition>* entry = claim_name(table, name, resources.definitions);
  const Format* format = nullptr;
  table.require("format");
  table.read("format", format, formats());
  if (entry == nullptr || format == nullptr) return problems;
  try {
    Definition definition(name, *format, read_field_names(table, *format));
    const Scope scope{resources,
                      [plain = definition](const std::string& path, const Origin& /*origin*/) {
                        return plain.field(path);
                      }};
    table.read_table("match", [&](Table& inner) {
      definition = definition.where(read_condition(inner, scope));
    });
    table.finish();
    if (problems.empty()) *entry = definition;
  } catch (const std::invalid_argument& error) {
    table.complain("name", error.what());
  }
  return problems;
}

std::vector<Definition> read_definition_list(Table& table, const Resources& resources) {
  std::vector<std::string> names;
  if (table.read("definitions", names) && names.empty()) {
    table.complain("definitions", "definitions is empty; leave it out for hl7, json and xml");
  }
  if (names.empty()) names = {"hl7", "json", "xml"};
  std::vector<Definition> definitions;
  for (const std::string& name : names) {
    if (const auto* found =
            find_resource(table, "definitions", "definition", name, resources.definitions)) {
      definitions.push_back(found->value());
    }
  }
  return definitions;
}

std::vector<Problem> read_lookup_table(const toml::table& source, Resources& resources) {
  std::vector<Problem> problems;
  Table table(source, problems);
  std::string name;
  std::string file;
  std::string charset;
  LookupOptions options;
  std::shared_ptr<const LookupTable>* entry = claim_name(table, name, resources.tables);
  table.require("file");
  table.read("file", file);
  table.read("key", options.key);
  read_charset(table, "charset", charset);
  if (std::string separator; table.read("separator", separator)) {
    separator.size() == 1 ? void(options.separator = separator[0])
                          : table.complain("separator", "separator must be one character");
  }
  table.finish();
  if (entry == nullptr || !problems.empty()) return problems;

  const std::filesystem::path path = table.path_of(file);
  try {
    *entry = std::make_shared<const LookupTable>(name, read_csv(path, charset), options);
  } catch (const FileError& error) {
    table.complain("file", path.string() + ": " + error.what());
  } catch (const SetupError& error) {
    for (const Problem& problem : error.problems()) problems.push_back(locate(problem, {path}));
  }
  return problems;
}

void read_charset(Table& table, std::string_view key, std::string& name) {
  if (!table.read(key, name) || (!name.empty() && charset::is_known(name))) return;
  table.complain(key, "unknown character set " + text::quote(name) +
                          R"(; it is a name such as "UTF-8", "8859/1" or "windows-1252")");
  name.clear();
}

}  // namespace segue::config
