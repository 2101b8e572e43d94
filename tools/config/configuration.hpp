#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <segue/engine_options.hpp>
#include <segue/problem.hpp>
#include <segue/topology.hpp>

#include "tools/config/profile.hpp"
#include "tools/config/services.hpp"

namespace segue::config {

/// What a file, with those that it includes, describes.
struct Configuration {
  Topology topology;
  EngineOptions options;
  std::filesystem::path data_dir;  ///< Empty if a problem leaves it unknown.

  std::vector<std::string> lockers;  ///< Of each file.

  bool has_search_index = false;
  std::optional<Console> console;
  Webhook webhook;
  Profiles profiles;

  // These tables in a standard spelling, to tell whether they have changed.
  std::string engine_table;
  std::string admin_table;

  /// Those that keep the engine from running. A component's own travel with its declaration.
  std::vector<Problem> problems;

  /// Of definitions, lookup tables, the console and notifications. Only what needs those is
  /// skipped.
  std::vector<Problem> resource_problems;

  std::vector<Problem> warnings;  ///< Those that the engine cannot know of.
};

enum class Extent : std::uint8_t { settings, everything };

Configuration load(const std::filesystem::path& file, Extent extent = Extent::everything);

/// The configuration's problems together with those that the engine would find, in file order.
std::vector<Problem> all_problems(const Configuration& configuration);
std::vector<Problem> all_warnings(const Configuration& configuration);

}  // namespace segue::config
