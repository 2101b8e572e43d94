#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include <segue/regex.hpp>
#include <segue/text.hpp>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

constexpr std::size_t deepest_group = 32;

using Conditions = std::vector<Condition>;

/// Puts the subject's values through a lookup table, if the configuration asks for that.
Subject read_translation(Table& table, const Scope& scope, Subject code) {
  std::string name;
  std::string column;
  std::optional<std::string> otherwise;
  if (!table.has("lookup")) {
    for (const char* key : {"column", "default"}) table.forbid(key, "needs a lookup");
    return code;
  }
  table.require("column");
  if (std::string value; table.read("default", value)) otherwise = value;
  const bool has_column = table.read("column", column);
  if (!table.read("lookup", name)) return code;
  const auto* found = find_resource(table, "lookup", "lookup table", name, scope.resources.tables);
  try {
    return found != nullptr && has_column ? looked_up(code, *found, column, otherwise) : code;
  } catch (const std::invalid_argument& error) {
    table.complain("column", error.what());
    return code;
  }
}

std::optional<Subject> read_subject(Table& table, const Scope& scope) {
  std::vector<Subject> given;
  if (std::string name; table.read("property", name)) {
    if (name.empty()) table.complain("property", "property is empty");
    given.push_back(property(Key(name)));
  }
  if (bool is_body = false; table.read("body", is_body) && is_body) given.push_back(body());
  try {
    if (std::string path; table.read("field", path)) {
      given.emplace_back(scope.field(path, table.origin_of("field")));
    }
  } catch (const std::invalid_argument& error) {
    table.complain("field", error.what());
    given.push_back(body());
  }
  if (given.size() > 1) table.complain("", "give only one of field, property and body");
  Subject subject = read_translation(table, scope, given.empty() ? body() : given[0]);
  return given.empty() ? std::nullopt : std::optional(std::move(subject));
}

/// An empty value counts as missing, so nothing could ever equal one.
bool read_values(Table& table, std::string_view key, std::vector<std::string>& values) {
  values.clear();
  if (!table.read(key, values)) return false;
  if (values.empty() || std::ranges::contains(values, "")) {
    table.complain(key, text::join(key, " can never match what is empty; use exists = false"));
  }
  return !values.empty();
}

std::optional<Condition> read_equality(Table& table, std::string_view key, const Subject& subject) {
  long double number = 0;
  if (table.has_number(key) && table.read(key, number)) {
    return compare(subject, Comparison::equal_to, number);
  }
  std::string value;
  if (!table.read(key, value)) return std::nullopt;
  if (value.empty()) {
    table.complain(key, text::join(key, " can never match what is empty; use exists"));
  }
  return equals(subject, std::move(value));
}

Conditions read_tests(Table& table, const Subject& subject) {
  Conditions tests;
  if (auto test = read_equality(table, "equals", subject)) tests.push_back(std::move(*test));
  if (auto test = read_equality(table, "not_equals", subject)) {
    tests.push_back(negation(std::move(*test)));
  }
  if (std::vector<std::string> values; read_values(table, "one_of", values)) {
    tests.push_back(one_of(subject, std::move(values)));
  }
  if (std::string part; table.read("contains", part)) {
    tests.push_back(contains(subject, std::move(part)));
  }
  if (bool is_wanted = false; table.read("exists", is_wanted)) {
    tests.push_back(is_wanted ? exists(subject) : negation(exists(subject)));
  }
  using enum Comparison;
  for (const auto& [key, comparison] : Keywords<Comparison>{{"less_than", less_than},
                                                            {"at_most", at_most},
                                                            {"at_least", at_least},
                                                            {"greater_than", greater_than}}) {
    if (long double number = 0; table.read(key, number)) {
      tests.push_back(compare(subject, comparison, number));
    }
  }
  try {
    if (std::string pattern; table.read("matches", pattern)) {
      tests.push_back(matches(subject, pattern));
    }
  } catch (const std::invalid_argument& error) {
    table.complain("matches", error.what());
  }
  return tests;
}

// NOLINTBEGIN(misc-no-recursion): see deepest_group

/// All that one table says must hold.
Condition read_at(Table& table, const Scope& scope, std::size_t depth) {
  if (depth > deepest_group) {
    table.complain("", text::join("conditions nest ", deepest_group, " deep at most"));
    table.skip_the_rest();
    return all_of({});
  }
  const std::size_t problems_before = table.problem_count();
  const std::optional<Subject> subject = read_subject(table, scope);
  Conditions parts = read_tests(table, subject.value_or(body()));
  const bool has_test = !parts.empty();
  for (const auto& [key, join] :
       Keywords<Condition (*)(Conditions)>{{"all", all_of}, {"any", any_of}}) {
    Conditions members;
    table.read_tables(key,
                      [&](Table& inner) { members.push_back(read_at(inner, scope, depth + 1)); });
    if (table.has(key) && members.empty()) table.complain(key, text::join(key, " is empty"));
    if (!members.empty()) parts.push_back(join(std::move(members)));
  }
  table.read_table(
      "not", [&](Table& inner) { parts.push_back(negation(read_at(inner, scope, depth + 1))); });
  if (table.problem_count() == problems_before &&
      (parts.empty() || has_test != subject.has_value())) {
    table.complain(
        "",
        "a condition needs a field, a property or body = true together with a test such as equals, "
        "or else all, any or not");
  }
  return parts.size() == 1 ? std::move(parts[0]) : all_of(std::move(parts));
}

// NOLINTEND(misc-no-recursion)

}  // namespace

Condition read_condition(Table& table, const Scope& scope) { return read_at(table, scope, 0); }

Subject require_subject(Table& table, const Scope& scope) {
  std::optional<Subject> subject = read_subject(table, scope);
  if (!subject) {
    table.complain("",
                   R"(this must be { field = "PID-3" }, { property = "Name" } or { body = true })");
  }
  return subject.value_or(body());
}

}  // namespace segue::config
