#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/load/counted.hpp"

/// Tries a configuration under load with other settings, one kind at a time.
namespace segue::tuner {

using admin::Json;

enum class Placement : std::uint8_t {
  as_written,
  automatic,  ///< Without any `worker` setting.
  spread,     ///< Routes take the workers in turn.
};

struct Settings {
  std::size_t workers = 0;
  Placement placement = Placement::as_written;
  Idle idle = Idle::adaptive;
  std::size_t batch_size = 0;

  bool operator==(const Settings&) const = default;
};

struct Trial {
  Settings settings{};
  Json flat_out{};  ///< Each as a step of a load report.
  Json paced{};
  Json interval{};  ///< While flat out.
  watch::Bottleneck bottleneck{};

  /// Over all workers, a counter's rate while flat out for each message sent.
  [[nodiscard]] Json per_message(const Json::json_pointer& counter) const;
};

enum class Goal : std::uint8_t { throughput, latency };

struct Options {
  std::filesystem::path file{};
  load::Doors doors{};
  Goal goal = Goal::throughput;
  std::chrono::nanoseconds duration = std::chrono::seconds(1);  ///< Of each step.

  /// For the paced steps. By default, a tenth of what the configuration manages as it is.
  std::optional<double> rate{};

  /// Returns whether to go on.
  std::function<bool(const Settings&, const load::Progress&)> on_progress{};
};

struct Outcome {
  std::vector<Trial> trials{};  ///< The first is of the configuration as it is.
  std::size_t best = 0;
  std::string toml{};  ///< Empty if that is the first.
  std::vector<std::string> notes{};
};

/// Throws if the configuration or the doors are wrong, if a trial fails, and if told to stop.
Outcome tune(const load::Script& script, const Options& options);

const char* to_string(Placement placement);
const char* to_string(Idle idle);

}  // namespace segue::tuner
