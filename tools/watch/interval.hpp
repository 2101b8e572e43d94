#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "tools/admin/json.hpp"

/// What an engine did between two readings of its status, and what held it back.
namespace segue::watch {

using admin::Json;

/// From two results of `admin::describe`. It has the same `engine`, `workers`, `routes` and
/// `points`, with rates a second in place of counts.
Json interval_of(const Json& before, const Json& after);

struct Bottleneck {
  /// `filter`, `receiver`, `throttle`, `crossing`, `worker`, `journal`, `stopped` or `none`.
  std::string kind = "none";
  std::string component{};
  std::string filter{};
  std::optional<std::size_t> worker{};
  std::string finding{};
  std::string advice{};
};

enum class Outputs : std::uint8_t { real, stand_ins };

Bottleneck find_bottleneck(const Json& interval, Outputs outputs = Outputs::real);
Json describe(const Bottleneck& bottleneck);

}  // namespace segue::watch
