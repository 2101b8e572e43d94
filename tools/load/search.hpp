#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "tools/load/generator.hpp"

namespace segue::load {

/// A search ends once it knows the rate to within this share.
inline constexpr double search_resolution = 0.04;

/// Runs a step at that rate, or without one in a closed loop.
using Measure = std::function<Result(std::optional<double> rate)>;

bool holds(const Result& result, std::chrono::nanoseconds p99);

/// The highest rate that `holds`, if any does. It stops at a step that is unsound or interrupted.
std::optional<double> search(const Measure& measure, std::chrono::nanoseconds p99);

}  // namespace segue::load
