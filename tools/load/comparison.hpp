#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/load/report.hpp"

namespace segue::load {

enum class Figure : std::uint8_t { rate, p50, p99 };

/// One figure of two steps.
struct Change {
  double before = 0;
  double after = 0;

  /// Twice the standard deviation among the tenths of a step, and at least 3%. The standard error
  /// of their mean would be less, but two runs differ by about as much as two tenths of one do.
  double noise = 0;

  [[nodiscard]] bool is_noise() const noexcept;
};

Change change_of(Figure figure, const Json& step_before, const Json& step_after);

/// A list with an object for each figure of each step that both reports have.
Json compare(const Json& before, const Json& after);

/// The settings in which two reports differ.
std::vector<std::string> differing_settings(const Json& before, const Json& after);

}  // namespace segue::load
