#include "tools/config/table.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/config/values.hpp"

namespace segue::config {

Table::Table(const toml::table& table, std::vector<Problem>& problems)
    : table_(table), problems_(problems) {}

const toml::node* Table::look_up(std::string_view key) const {
  for (const auto& [name, node] : table_) {
    if (text::lower(name.str()) == key) return &node;
  }
  return nullptr;
}

const toml::node* Table::take(std::string_view key) {
  known_keys_.push_back(key);
  return look_up(key);
}

void Table::complain_at(const toml::source_region& place, std::string_view key, std::string cause) {
  problems_.push_back({.setting = std::string(key),
                       .cause = std::move(cause),
                       .file = place.path ? *place.path : "",
                       .line = place.begin.line});
}

void Table::complain(std::string_view key, std::string cause) {
  const toml::node* node = look_up(key);
  complain_at(node != nullptr ? node->source() : table_.source(), key, std::move(cause));
}

void Table::complain(Problem problem) { problems_.push_back(locate(std::move(problem), origin())); }

bool Table::expect(std::string_view key, bool holds, std::string_view wanted) {
  if (!holds) complain(key, text::join(key, " must be ", wanted));
  return holds;
}

void Table::require(std::string_view key) {
  if (!has(key)) complain(key, text::join(key, " is missing"));
}

void Table::forbid(std::string_view key, std::string_view why) {
  if (take(key) != nullptr) complain(key, text::join(key, " ", why));
}

bool Table::read_text(std::string_view key, const toml::node& node, std::string& target) {
  try {
    target = expand_environment(node.ref<std::string>());
    return true;
  } catch (const std::invalid_argument& error) {
    complain_at(node.source(), key, text::join(key, ": ", error.what()));
    return false;
  }
}

bool Table::read(std::string_view key, std::string& target) {
  const toml::node* node = take(key);
  return node != nullptr && expect(key, node->is_string(), "text in quotes") &&
         read_text(key, *node, target);
}

bool Table::read_verbatim(std::string_view key, std::string& target, std::size_t& line) {
  const toml::node* node = take(key);
  if (node == nullptr || !expect(key, node->is_string(), "text in quotes")) return false;
  target = node->ref<std::string>();
  // A line end right after the opening quotes is not part of the text, so count from the closing.
  const std::size_t lines = node->source().end.line - node->source().begin.line;
  line = node->source().end.line -
         std::min(lines, static_cast<std::size_t>(std::ranges::count(target, '\n')));
  return true;
}

std::filesystem::path Table::path_of(std::string written) const {
  std::ranges::replace(written, '\\', '/');
  return std::filesystem::path(origin_of("").file).parent_path() / written;
}

bool Table::read(std::string_view key, bool& target) {
  const toml::node* node = take(key);
  if (node == nullptr || !expect(key, node->is_boolean(), "true or false")) return false;
  target = node->ref<bool>();
  return true;
}

bool Table::read(std::string_view key, std::int64_t& target) {
  const toml::node* node = take(key);
  if (node == nullptr || !expect(key, node->is_integer(), "a whole number, without quotes")) {
    return false;
  }
  target = node->ref<std::int64_t>();
  return true;
}

bool Table::read(std::string_view key, std::size_t& target) {
  std::int64_t number = 0;
  if (!read(key, number) || !expect(key, number >= 0, "zero or more")) return false;
  target = static_cast<std::size_t>(number);
  return true;
}

bool Table::read(std::string_view key, std::optional<std::size_t>& target) {
  std::size_t number = 0;
  if (!read(key, number)) return false;
  target = number;
  return true;
}

template <class T>
bool Table::read_quantity(std::string_view key, T& target,
                          std::optional<T> (*parse)(std::string_view), std::string_view wanted) {
  const toml::node* node = take(key);
  std::string written;
  if (node == nullptr || (node->is_string() && !read_text(key, *node, written))) return false;
  const std::optional<T> quantity = parse(written);
  target = quantity.value_or(target);
  return expect(key, quantity.has_value(), wanted);
}

bool Table::read(std::string_view key, std::chrono::nanoseconds& target) {
  return read_quantity(key, target, parse_duration,
                       R"(a duration with its unit, such as "250ms", "30s" or "1m")");
}

bool Table::read(std::string_view key, std::optional<std::chrono::nanoseconds>& target) {
  std::chrono::nanoseconds length{};
  if (!read(key, length)) return false;
  target = length;
  return true;
}

bool Table::read(std::string_view key, long double& target) {
  const toml::node* node = take(key);
  if (node == nullptr || !expect(key, node->is_number(), "a number, without quotes")) return false;
  target = node->is_integer() ? static_cast<long double>(node->ref<std::int64_t>())
                              : node->ref<double>();
  return expect(key, std::isfinite(target), "a finite number");
}

bool Table::read(std::string_view key, std::filesystem::path& target) {
  std::string written;
  if (!read(key, written)) return false;
  if (written.empty()) {
    complain(key, text::join(key, " is empty"));
    return false;
  }
  target = path_of(std::move(written));
  return true;
}

bool Table::read_size(std::string_view key, std::size_t& target) {
  return read_quantity(key, target, parse_size,
                       R"(a size with its unit, such as "512KiB" or "64MiB")");
}

bool Table::read(std::string_view key, std::vector<int>& target) {
  const toml::node* node = take(key);
  if (node == nullptr) return false;
  const auto fits = [](const toml::node& item) { return item.is_integer() && item.value<int>(); };
  const toml::array* list = node->as_array();
  if (!expect(key, list != nullptr && std::ranges::all_of(*list, fits),
              "a list of whole numbers")) {
    return false;
  }
  for (const toml::node& item : *list) target.push_back(item.value_or(0));
  return true;
}

bool Table::read_list(std::string_view key, const toml::node& node,
                      std::vector<std::string>& target) {
  const auto add = [&](const toml::node& item) {
    std::string value;
    if (!item.is_string()) {
      complain_at(item.source(), key,
                  text::join(key, " must be text in quotes, or a list of such"));
      return false;
    }
    if (!read_text(key, item, value)) return false;
    target.push_back(std::move(value));
    return true;
  };
  const toml::array* list = node.as_array();
  return list != nullptr ? std::ranges::all_of(*list, add) : add(node);
}

bool Table::read(std::string_view key, std::vector<std::string>& target) {
  const toml::node* node = take(key);
  return node != nullptr && read_list(key, *node, target);
}

void Table::read_entries(
    const std::function<void(const std::string&, std::vector<std::string>)>& on_list,
    const std::function<void(const std::string&, Table&)>& on_table) {
  skip_the_rest();
  std::vector<std::pair<const toml::key*, const toml::node*>> entries;
  for (const auto& [key, node] : table_) entries.emplace_back(&key, &node);
  std::ranges::sort(entries, std::less(),
                    [](const auto& entry) { return entry.first->source().begin; });

  for (const auto& [key, node] : entries) {
    const std::string name(key->str());
    if (node->is_table()) {
      Table inner(*node->as_table(), problems_);
      on_table(name, inner);
      inner.finish();
    } else if (std::vector<std::string> values; read_list(name, *node, values)) {
      on_list(name, std::move(values));
    }
  }
}

std::optional<std::size_t> Table::find_keyword(std::string_view key, std::string_view word,
                                               const std::vector<std::string_view>& names) {
  std::string choices;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (text::lower(names[index]) == text::lower(text::trim(word))) return index;
    if (index > 0) choices += index + 1 < names.size() ? ", " : " or ";
    choices += names[index];
  }
  complain(key, text::join(key, " is ", text::quote(word), ", but must be ", choices,
                           suggest(word, names)));
  return std::nullopt;
}

const toml::table* Table::table(std::string_view key) {
  const toml::node* node = take(key);
  return node != nullptr && expect(key, node->is_table(), "a table, such as { name = value }")
             ? node->as_table()
             : nullptr;
}

void Table::read_table(std::string_view key, const std::function<void(Table&)>& reader) {
  const toml::table* source = table(key);
  if (source == nullptr) return;
  Table inner(*source, problems_);
  reader(inner);
  inner.finish();
}

std::vector<const toml::table*> Table::tables(std::string_view key) {
  const toml::node* node = take(key);
  if (node == nullptr) return {};
  const toml::array* list = node->as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
    complain(key, text::join(
                      "each ", key,
                      " must stand under a header in double brackets, or in braces within a list"));
    return {};
  }
  std::vector<const toml::table*> found;
  found.reserve(list->size());
  for (const toml::node& item : *list) found.push_back(item.as_table());
  return found;
}

void Table::read_tables(std::string_view key, const std::function<void(Table&)>& reader) {
  for (const toml::table* table : tables(key)) {
    Table inner(*table, problems_);
    reader(inner);
    inner.finish();
  }
}

void Table::finish() {
  if (std::exchange(finished_, true)) return;
  std::set<std::string> seen;
  for (const auto& [name, node] : table_) {
    const std::string key = text::lower(name.str());
    if (!std::ranges::contains(known_keys_, key)) {
      complain_at(name.source(), key,
                  "unknown key " + text::quote(name.str()) + suggest(key, known_keys_));
    } else if (!seen.insert(key).second) {
      complain_at(name.source(), key,
                  key + " is written in two letter cases, which TOML keeps apart; use one");
    }
  }
}

std::string Table::spelling() const { return text::join(table_); }

Origin Table::origin_of(std::string_view key) const {
  const toml::node* node = look_up(text::lower(key));
  const toml::source_region& place = node != nullptr ? node->source() : table_.source();
  return {.file = place.path ? *place.path : "", .line = place.begin.line};
}

Origin Table::origin() const {
  Origin origin = origin_of("");
  for (const auto& [name, node] : table_) {
    origin.setting_lines.emplace(text::lower(name.str()), name.source().begin.line);
  }
  return origin;
}

}  // namespace segue::config
