#include <utility>

#include <segue/charset.hpp>
#include <segue/hl7_filters.hpp>
#include <segue/javascript.hpp>

#include "tools/config/readers.hpp"
#include "tools/files.hpp"

namespace segue::config {
namespace {

constexpr std::size_t largest_script = std::size_t{16} << 20;

std::vector<Field> read_fields(Table& table, std::string_view key, const Scope& scope) {
  std::vector<std::string> paths;
  table.read(key, paths);
  std::vector<Field> fields;
  fields.reserve(paths.size());
  for (const std::string& path : paths) fields.push_back(scope.field(path, table.origin_of(key)));
  return fields;
}

javascript::Source read_script_file(Table& table, std::string_view key, const std::string& file) {
  const std::filesystem::path path = table.path_of(file);
  try {
    return {read_text_file(path, largest_script), path};
  } catch (const FileError& error) {
    table.complain(key, path.string() + ": " + error.what());
    return {};
  }
}

}  // namespace

std::unique_ptr<Filter> read_set_fields(Table& table, const Scope& scope) {
  const std::size_t problems_before = table.problem_count();
  std::vector<FieldAssignment> assignments;
  table.read_table("set", [&](Table& inner) {
    const auto add = [&](const std::string& path) -> FieldAssignment& {
      return assignments.emplace_back(FieldAssignment{scope.field(path, inner.origin_of(path))});
    };
    inner.read_entries(
        [&](const std::string& path, std::vector<std::string> values) {
          if (values.size() != 1) {
            return inner.complain(text::lower(path), path + " takes one value, not a list");
          }
          add(path).value = std::move(values[0]);
        },
        [&](const std::string& path, Table& source) {
          if (!source.has("field") && !source.has("property") && !source.has("body")) {
            source.skip_the_rest();  // TOML has read PID-5.1 as the key 1 of a table PID-5.
            source.complain(
                "",
                path +
                    R"( must be text, { field = "..." } or { property = "..." }; write a path with a dot in quotes)");
          } else if (std::string other; !source.has("lookup") && source.read("field", other)) {
            add(path).copy_of = scope.field(other, source.origin_of("field"));
          } else {
            add(path).source = require_subject(source, scope);
          }
        });
  });
  std::vector<Field> removed = read_fields(table, "remove", scope);
  return table.problem_count() == problems_before
             ? set_fields(std::move(assignments), std::move(removed))
             : nullptr;
}

std::unique_ptr<Filter> read_require_fields(Table& table, const Scope& scope) {
  table.require("fields");
  return table.has("fields") ? require_fields(read_fields(table, "fields", scope)) : nullptr;
}

std::unique_ptr<Filter> read_convert_charset(Table& table) {
  std::string to;
  std::string from;
  table.require("charset");
  read_charset(table, "charset", to);
  read_charset(table, "from", from);
  return charset::convert(std::move(to), std::move(from));
}

std::unique_ptr<Filter> read_hl7_batch(Table& table) {
  bool has_file_header = true;
  table.read("file_header", has_file_header);
  return hl7::batch(has_file_header ? hl7::Envelopes::file_and_batch : hl7::Envelopes::batch,
                    read_batch_limits(table));
}

std::unique_ptr<Filter> read_hl7_ack(Table& table, const Scope& scope) {
  using enum hl7::AckCode;
  hl7::AckOptions options;
  table.read("code", options.code,
             {{"AA", aa}, {"AE", ae}, {"AR", ar}, {"CA", ca}, {"CE", ce}, {"CR", cr}});
  if (table.has_table("text")) {
    table.read_table("text", [&](Table& inner) { options.text = require_subject(inner, scope); });
  } else if (std::string fixed; table.read("text", fixed)) {
    options.text = [fixed](const Message& /*message*/, const ValueVisitor& visit) { visit(fixed); };
  }
  return hl7::acknowledge(std::move(options));
}

std::unique_ptr<Filter> read_javascript(Table& table, const Scope& scope, RouteBuilder& route) {
  const std::size_t problems_before = table.problem_count();
  if (table.has("script") == table.has("file")) {
    table.complain("script", "give either script or file");
  }
  javascript::Source script{"", table.origin_of("script").file};
  table.read_verbatim("script", script.text, script.first_line);
  if (std::string file; table.read("file", file)) script = read_script_file(table, "file", file);

  javascript::Options options;
  std::vector<std::string> libraries;
  table.read("libraries", libraries);
  for (const std::string& file : libraries) {
    options.libraries.push_back(read_script_file(table, "libraries", file));
  }
  table.read("time_limit", options.time_limit);
  for (const auto& [name, lookup] : scope.resources.tables) {
    if (lookup) options.tables.push_back(lookup);
  }
  if (table.problem_count() > problems_before) return nullptr;
  try {
    return javascript::filter(route, std::move(script), std::move(options));
  } catch (const SetupError& error) {
    for (const Problem& problem : error.problems()) table.complain(problem);
    return nullptr;
  }
}

}  // namespace segue::config
