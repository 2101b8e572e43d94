#pragma once

#include <segue/http.hpp>

#include "io/tcp/dialect.hpp"

namespace segue::http {

/// HTTP as the dialect of a listening input.
tcp::Dialect::Supply serve(Input& input, ServerOptions options);

}  // namespace segue::http
