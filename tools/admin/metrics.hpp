#pragma once

#include <string>

#include "tools/admin/call.hpp"

namespace segue::admin {

/// What the caller may see, in Prometheus's text format. docs/monitoring.md lists it.
std::string metrics(const Call& call);

}  // namespace segue::admin
