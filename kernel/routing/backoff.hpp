#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <segue/point_options.hpp>

namespace segue {

/// How long to wait after the given number of failures in a row, or nothing if it is time to give
/// up.
std::optional<std::chrono::nanoseconds> backoff(const RetryOptions& retry, std::int64_t failures);

}  // namespace segue
