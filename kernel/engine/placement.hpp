#pragma once

#include "kernel/engine/plan.hpp"

namespace segue {

/// Decides how many workers there are, their CPUs, and which owns each route and point. Routes that
/// can exchange messages share a worker, and independent groups are spread over the workers.
void place(Plan& plan, const Declarations& declarations, const EngineOptions& options);

}  // namespace segue
