#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/definition.hpp>
#include <segue/lookup.hpp>
#include <segue/problem.hpp>
#include <segue/text.hpp>

#include "tools/config/table.hpp"

namespace segue::config {

/// What a locker has besides its points and routes, by names in lower case. An empty entry stands
/// for one that could not be read.
struct Resources {
  /// With the plain formats.
  Resources();

  std::map<std::string, std::optional<Definition>> definitions;
  std::map<std::string, std::shared_ptr<const LookupTable>> tables;
};

/// What the names in a filter or a condition refer to.
struct Scope {
  const Resources& resources;

  /// It may throw `std::invalid_argument`, or leave the check for later.
  std::function<Field(const std::string& path, const Origin& origin)> field;
};

/// Null after a complaint about `key`.
template <class Entry>
const Entry* find_resource(Table& table, std::string_view key, std::string_view kind,
                           std::string_view name, const std::map<std::string, Entry>& entries) {
  const auto found = entries.find(text::lower(text::trim(name)));
  if (found != entries.end() && found->second) return &found->second;
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const auto& [folded, entry] : entries) names.push_back(entry ? entry->name() : folded);
  table.complain(key, found != entries.end()
                          ? text::join("the ", kind, " ", text::quote(name), " could not be read")
                          : text::join("this locker has no ", kind, " named ", text::quote(name),
                                       suggest(name, names)));
  return nullptr;
}

}  // namespace segue::config
