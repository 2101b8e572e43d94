#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/admin/json.hpp"
#include "tools/config/values.hpp"

/// What searches of queues and of history have in common.
namespace segue::admin {

using Lists = std::map<std::string, std::vector<std::string>>;

inline WallTime ago(const Json& value) {
  const auto length = config::parse_duration(value.get<std::string>());
  if (!length) throw std::invalid_argument("an age needs a unit, as in 30m, 2h or 7d");
  return std::chrono::system_clock::now() - *length;
}

/// For a `Selection` or a `history::Query`.
template <class Search>
void read_times_and_properties(const Json& request, Search& search) {
  for (const auto& [name, values] : request.value("properties", Lists())) {
    for (const std::string& value : values) search.properties.emplace_back(name, value);
  }
  if (request.contains("since")) search.since = time_of(request["since"]);
  if (request.contains("before")) search.before = time_of(request["before"]);
  if (request.contains("newer_than"))
    search.since = std::max(search.since, ago(request["newer_than"]));
  if (request.contains("older_than"))
    search.before = std::min(search.before, ago(request["older_than"]));
}

}  // namespace segue::admin
