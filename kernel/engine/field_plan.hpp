#pragma once

#include "kernel/engine/plan.hpp"

namespace segue {

/// Works out which definitions each route's messages can have, and checks its fields against them.
void plan_fields(Plan& plan, const Declarations& declarations);

/// Makes the fields that a route has given out usable.
void bind_fields(const Plan::Route& planned, const RouteDeclaration& declared);

}  // namespace segue
