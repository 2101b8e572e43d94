#pragma once

#include <segue/tcp.hpp>

#include "io/tcp/dialect.hpp"

namespace segue::tcp {

/// Frames, with or without HL7's acknowledgements.
Dialect::Supply framed_dialect(Input& input, const Options& options);

}  // namespace segue::tcp
