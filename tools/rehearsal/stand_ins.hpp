#pragma once

#include <cstddef>
#include <string_view>

#include <segue/graph.hpp>

/// For running a configuration's routes with none of its real endpoints.
namespace segue::rehearsal {

/// Its index among the declared points. The locker may be left out of a name that is clear without
/// it. Throws `std::invalid_argument`.
std::size_t find_point(const Graph& graph, std::string_view name);

/// Gives every point but the routers that type. Everything starts, and no failure holds up the
/// messages after it.
void stand_in(Declarations& declarations, const PointType& type);

/// Leaves it to the engine which worker has what.
void forget_placement(Declarations& declarations);

}  // namespace segue::rehearsal
