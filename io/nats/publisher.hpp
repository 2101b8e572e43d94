#pragma once

#include <memory>

#include <segue/nats.hpp>

#include "kernel/routing/output.hpp"

namespace segue::nats {

std::unique_ptr<OutputDriver> make_output(Output& output, const Options& options);

}  // namespace segue::nats
