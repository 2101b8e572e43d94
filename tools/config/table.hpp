#pragma once

#include <toml++/toml.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/problem.hpp>

#include "tools/config/words.hpp"

namespace segue::config {

/// Reads one TOML table. A value that is absent leaves its target alone, one that is wrong is
/// recorded as a problem, and `finish` reports the keys that nobody asked for.
class Table {
 public:
  Table(const toml::table& table, std::vector<Problem>& problems);

  /// Each returns whether the key was there and right.
  bool read(std::string_view key, std::string& target);
  bool read(std::string_view key, bool& target);
  bool read(std::string_view key, std::int64_t& target);
  bool read(std::string_view key, std::size_t& target);
  bool read(std::string_view key, std::optional<std::size_t>& target);
  bool read(std::string_view key, std::chrono::nanoseconds& target);
  bool read(std::string_view key, std::optional<std::chrono::nanoseconds>& target);
  bool read(std::string_view key, long double& target);
  bool read(std::string_view key, std::vector<int>& target);
  bool read(std::string_view key, std::vector<std::string>& target);  ///< One string will do.
  bool read(std::string_view key, std::filesystem::path& target);     ///< See `path_of`.
  bool read_size(std::string_view key, std::size_t& target);

  /// A path in the file is relative to that file.
  [[nodiscard]] std::filesystem::path path_of(std::string written) const;

  /// Text in which `${` means nothing, with the line on which it begins.
  bool read_verbatim(std::string_view key, std::string& target, std::size_t& line);

  template <class T>
  bool read(std::string_view key, T& target, const Keywords<T>& keywords) {
    std::string word;
    return read(key, word) && choose(key, word, target, keywords);
  }

  /// Sets `target` to what `word`, found under `key`, stands for.
  template <class T>
  bool choose(std::string_view key, std::string_view word, T& target, const Keywords<T>& keywords) {
    std::vector<std::string_view> names;
    names.reserve(keywords.size());
    for (const auto& keyword : keywords) names.push_back(keyword.first);
    const std::optional<std::size_t> index = find_keyword(key, word, names);
    if (index) target = keywords[*index].second;
    return index.has_value();
  }

  /// Each calls `reader`, and finishes the inner table.
  void read_table(std::string_view key, const std::function<void(Table&)>& reader);
  void read_tables(std::string_view key, const std::function<void(Table&)>& reader);

  /// For tables that each keep their own problems. The first is null if there is none.
  [[nodiscard]] const toml::table* table(std::string_view key);
  [[nodiscard]] std::vector<const toml::table*> tables(std::string_view key);

  /// For a table whose keys are the user's own, in the order written and with their letter case.
  /// The value of each is text, a list of such, or else a table.
  void read_entries(
      const std::function<void(const std::string&, std::vector<std::string>)>& on_list,
      const std::function<void(const std::string&, Table&)>& on_table);

  [[nodiscard]] bool has_number(std::string_view key) const {
    return has(key) && look_up(key)->is_number();
  }
  [[nodiscard]] bool has_table(std::string_view key) const {
    return has(key) && look_up(key)->is_table();
  }
  [[nodiscard]] bool has(std::string_view key) const { return look_up(key) != nullptr; }
  void require(std::string_view key);

  /// For a key that exists, but not for this kind of thing.
  void forbid(std::string_view key, std::string_view why);
  void complain(std::string_view key, std::string cause);

  /// Of a problem that may lie in another file.
  void complain(Problem problem);

  [[nodiscard]] std::size_t problem_count() const noexcept { return problems_.size(); }
  void finish();

  /// After a problem that leaves it unclear which keys belong.
  void skip_the_rest() noexcept { finished_ = true; }

  [[nodiscard]] Origin origin() const;
  [[nodiscard]] Origin origin_of(std::string_view key) const;
  [[nodiscard]] std::string spelling() const;

 private:
  [[nodiscard]] const toml::node* look_up(std::string_view key) const;
  const toml::node* take(std::string_view key);
  bool expect(std::string_view key, bool holds, std::string_view wanted);
  template <class T>
  bool read_quantity(std::string_view key, T& target, std::optional<T> (*parse)(std::string_view),
                     std::string_view wanted);
  bool read_text(std::string_view key, const toml::node& node, std::string& target);
  bool read_list(std::string_view key, const toml::node& node, std::vector<std::string>& target);
  void complain_at(const toml::source_region& place, std::string_view key, std::string cause);
  std::optional<std::size_t> find_keyword(std::string_view key, std::string_view word,
                                          const std::vector<std::string_view>& names);

  const toml::table& table_;
  std::vector<Problem>& problems_;
  std::vector<std::string_view> known_keys_;
  bool finished_ = false;
};

}  // namespace segue::config
