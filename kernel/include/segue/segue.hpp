#pragma once

/// Everything that a program needs to embed the engine.
#include <segue/engine.hpp>    // IWYU pragma: export
#include <segue/filters.hpp>   // IWYU pragma: export
#include <segue/topology.hpp>  // IWYU pragma: export
