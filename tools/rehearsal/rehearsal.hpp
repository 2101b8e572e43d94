#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/admin/json.hpp"
#include "tools/config/configuration.hpp"

/// Runs a configuration's real routes with stand-ins for its points, in memory and on a simulated
/// clock.
namespace segue::rehearsal {

/// What became of one message: an object for each copy or part of it, in order.
using Outcomes = std::vector<admin::Json>;

using ScriptLog = std::function<void(const Event&)>;

/// Sends the bodies in at `input`, one after another. A batch is among the outcomes of its last
/// member. Throws `std::invalid_argument` if `input` leads to no route.
std::vector<Outcomes> run(config::Configuration configuration, const std::string& input,
                          const std::vector<std::string>& bodies, ScriptLog log);

}  // namespace segue::rehearsal
