#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Plots of latency, as SVG for a page that styles them.
namespace segue::load {

struct Curve {
  std::string name;
  std::vector<std::pair<double, double>> points;  ///< Each with its nanoseconds.
};

struct Plot {
  std::string x_title;
  std::vector<std::pair<double, std::string>> x_ticks;  ///< From the left edge to the right.
  std::vector<Curve> curves{};
  bool has_dots = false;
  std::optional<double> limit_ns{};  ///< Drawn as a dashed line.
};

/// A figure with its legend. Latency is on a logarithmic scale.
std::string draw(const Plot& plot);

/// So that text stays text in HTML and SVG.
std::string escape(std::string_view text);

}  // namespace segue::load
