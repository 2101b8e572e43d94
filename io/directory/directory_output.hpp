#pragma once

#include <memory>

#include <segue/directory.hpp>

#include "kernel/routing/output.hpp"

namespace segue::directory {

std::unique_ptr<OutputDriver> make_output(Output& output, const Options& options);

}  // namespace segue::directory
