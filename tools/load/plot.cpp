#include "tools/load/plot.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include <segue/text.hpp>

#include "tools/figures.hpp"

namespace segue::load {
namespace {

constexpr double width = 880;
constexpr double height = 360;
constexpr double left = 64;
constexpr double right = width - 32;
constexpr double top = 12;
constexpr double bottom = height - 48;
constexpr std::size_t colours = 8;  // That the page has.

class Axes {
 public:
  explicit Axes(const Plot& plot)
      : plot_(plot), x_least_(plot.x_ticks.front().first), x_most_(plot.x_ticks.back().first) {
    const auto include = [this](double ns) {
      least_decade_ = std::min(least_decade_, std::floor(decades(ns)));
      most_decade_ = std::max(most_decade_, std::floor(decades(ns)) + 1);
    };
    for (const Curve& curve : plot.curves) {
      for (const auto& [x, ns] : curve.points) include(ns);
    }
    if (plot.limit_ns) include(*plot.limit_ns);
  }

  [[nodiscard]] double x(double value) const {
    return std::lerp(left, right, (value - x_least_) / (x_most_ - x_least_));
  }
  [[nodiscard]] double y(double ns) const {
    return std::lerp(bottom, top, (decades(ns) - least_decade_) / (most_decade_ - least_decade_));
  }

  [[nodiscard]] std::string rule(double ns, std::string_view style) const {
    return std::format(R"(<path class="{}" d="M{} {:.1f}H{}"/>)", style, left, y(ns), right);
  }

  [[nodiscard]] std::string grid() const {
    std::string svg;
    for (auto decade = static_cast<int>(least_decade_); decade <= most_decade_; ++decade) {
      for (const int multiple : {1, 2, 5}) {
        if (multiple > 1 && (decade == most_decade_ || most_decade_ - least_decade_ > 4)) break;
        const double ns = multiple * std::pow(10, decade);
        svg += rule(ns, "grid");
        svg += std::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left - 8,
                           y(ns) + 4, figures::time(ns));
      }
    }
    for (const auto& [value, label] : plot_.x_ticks) {
      svg += std::format(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/>)"
                         R"(<text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
                         x(value), top, bottom, bottom + 18, escape(label));
    }
    return svg + std::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                             (left + right) / 2, height - 6, escape(plot_.x_title));
  }

 private:
  static double decades(double ns) { return std::log10(std::max(ns, 1.0)); }

  const Plot& plot_;
  const double x_least_;
  const double x_most_;
  double least_decade_ = std::numeric_limits<double>::digits10;
  double most_decade_ = 0;
};

}  // namespace

std::string draw(const Plot& plot) {
  if (std::ranges::all_of(plot.curves, [](const Curve& curve) { return curve.points.empty(); })) {
    return "<p>No latency was measured.</p>";
  }
  const Axes axes(plot);
  std::string svg = axes.grid();
  if (plot.limit_ns) svg += axes.rule(*plot.limit_ns, "limit");
  std::string legend;
  for (std::size_t index = 0; const auto& [name, points] : plot.curves) {
    const std::size_t colour = index++ % colours;
    std::string line;
    std::string dots;
    for (const auto& [x, ns] : points) {
      line += std::format("{:.1f},{:.1f} ", axes.x(x), axes.y(ns));
      if (!plot.has_dots) continue;
      dots += std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"><title>{}: {}</title></circle>)",
                          axes.x(x), axes.y(ns), escape(name), figures::time(ns));
    }
    svg += std::format(R"(<g class="c{}"><polyline points="{}"><title>{}</title></polyline>{}</g>)",
                       colour, line, escape(name), dots);
    legend += std::format(R"(<span><i class="c{}"></i>{}</span> )", colour, escape(name));
  }
  return std::format(
      R"(<figure><svg viewBox="0 0 {} {}" role="img" aria-label="Latency by {}">{}</svg>)"
      "<figcaption>{}</figcaption></figure>\n",
      width, height, escape(plot.x_title), svg, legend);
}

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text::printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").contains(letter);
    escaped += is_markup ? std::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

}  // namespace segue::load
