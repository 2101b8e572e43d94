#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "tools/watch/interval.hpp"

namespace segue::watch {

struct Line {
  enum class Look : std::uint8_t { plain, heading, marked, faint };

  std::string text{};
  Look look = Look::plain;
};

struct Size {
  std::size_t columns = 100;
  std::size_t rows = std::numeric_limits<std::size_t>::max();
};

/// An interval as tables of workers, routes and points. Where they do not fit, the columns on the
/// right and the quietest rows are left out.
std::vector<Line> lay_out(const Json& interval, const Bottleneck& bottleneck, Size size = {});

/// Its finding and its advice.
std::vector<Line> lay_out(const Bottleneck& bottleneck, Size size = {});

/// A sentence for each reason why the workers lack some counters.
std::vector<std::string> unavailable_counters(const Json& interval);

}  // namespace segue::watch
