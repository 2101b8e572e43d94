#pragma once

#include <cstddef>

#include "kernel/engine/name_index.hpp"
#include "kernel/engine/plan.hpp"

namespace segue {

/// Attaches one route to its points and resolves its connectors.
void plan_route(Plan& plan, std::size_t index, const Declarations& declarations,
                const NameIndex& points);

}  // namespace segue
