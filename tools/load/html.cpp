#include <algorithm>
#include <cmath>

#include <segue/text.hpp>

#include "tools/admin/status.hpp"
#include "tools/load/plot.hpp"
#include "tools/load/report.hpp"

namespace segue::load {
namespace {

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: #8884; --soft: #7a8089; --bad: #d6403a }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 880px; margin: 2.5rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.1rem; margin: 2.4rem 0 .6rem }
header p, dt, th, figcaption { color: var(--soft) }
dl { display: flex; flex-wrap: wrap; gap: .8rem; margin: 1.4rem 0 }
dl div { flex: 1; min-width: 9rem; border: 1px solid var(--faint); border-radius: 8px; padding: .7rem 1rem }
dd { margin: 0; font-size: 1.5rem; font-weight: 600 }
aside { border-left: 4px solid #d99a1c; background: #8881; padding: .5rem .9rem; margin: .5rem 0 }
aside.bad { border-color: var(--bad) }
dd.bad { color: var(--bad) }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: right; padding: .3rem .6rem; border-bottom: 1px solid var(--faint); overflow-wrap: anywhere }
th { font-weight: 500 }
tr > :first-child { text-align: left }
figure { margin: 0 }
figcaption { text-align: center }
figcaption span { white-space: nowrap; margin: 0 .5rem }
figcaption i { display: inline-block; width: 1rem; height: 3px; margin-right: .4rem; vertical-align: middle; background: currentColor }
svg text { fill: var(--soft); font-size: 12px }
.grid { stroke: var(--faint) }
.limit { stroke: var(--bad); stroke-dasharray: 6 4 }
polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
circle { fill: currentColor }
.c0 { color: #3b82d6 } .c1 { color: #e08a1e } .c2 { color: #2fa37a } .c3 { color: #b565c9 }
.c4 { color: #d6605a } .c5 { color: #4fb8d1 } .c6 { color: #a39a2f } .c7 { color: #8a8f99 }
</style>
)";

std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
  return text::join("<", tag, style.empty() ? "" : text::join(" class=", style), ">", escape(text),
                    "</", tag, ">");
}

std::string table(const std::vector<figures::Row>& rows) {
  std::string html = "<table>";
  for (const figures::Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) html += element(&row == rows.data() ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string headline(const Json& report) {
  const Json& step = main_step(report);
  const auto card = [](std::string_view name, const std::string& value, const char* style = "") {
    return "<div>" + element("dt", name) + element("dd", value, style) + "</div>";
  };
  std::string html = "<dl>" + card("Messages a second", figures::amount(step["rate"]));
  for (const char* name : {"p50", "p99"}) {
    if (!step["latency_ns"].is_null()) html += card(name, figures::time(step["latency_ns"][name]));
  }
  const bool is_sound = std::ranges::all_of(
      report["steps"], [](const Json& each) { return each["complaints"].empty(); });
  html += !is_sound                  ? card("Delivery", "Faults", "bad")
          : step["end"] == "arrived" ? card("Delivery", "No faults")
                                     : card("Delivery", "Not checked");
  html += "</dl>\n";
  if (const std::string finding = finding_of(report); !finding.empty()) {
    html += element("p", finding);
  }
  for (const Json& each : report["steps"]) {
    const std::string place = report["steps"].size() > 1 ? title_of(each) + ": " : "";
    for (const Json& line : each["complaints"]) {
      html += element("aside", place + line.get<std::string>(), "bad");
    }
  }
  for (const Json& line : step["remarks"]) html += element("aside", line.get<std::string>());
  return html;
}

/// From zero to `most` or a little over, in round steps.
std::vector<std::pair<double, std::string>> ticks_to(double most) {
  const double unit = std::pow(10, std::floor(std::log10(most / 4)));
  const double step = unit * (most > 20 * unit ? 5 : most > 8 * unit ? 2 : 1);
  std::vector<std::pair<double, std::string>> ticks;
  while (ticks.empty() || ticks.back().first < most) {
    const double value = step * static_cast<double>(ticks.size());
    ticks.emplace_back(value, figures::amount(value));
  }
  return ticks;
}

std::string by_rate(const Json& report) {
  // A closed loop's latency is that of its window, and belongs on no curve of offered rates.
  std::vector<std::pair<double, const Json*>> steps;
  for (const Json& step : report["steps"]) {
    const bool is_comparable = step["offered_rate"].is_number() || report["steps"].size() == 1;
    if (!is_comparable || step["latency_ns"].is_null()) continue;
    steps.emplace_back(step[step["offered_rate"].is_number() ? "offered_rate" : "rate"], &step);
  }
  std::ranges::sort(steps);
  Plot plot{.x_title = "messages offered a second",
            .x_ticks = ticks_to(steps.empty() ? 1 : std::max(steps.back().first, 1.0)),
            .has_dots = true};
  for (const char* name : {"p50", "p99", "p99.9"}) {
    Curve& curve = plot.curves.emplace_back(Curve{name, {}});
    for (const auto& [rate, step] : steps) {
      curve.points.emplace_back(rate, (*step)["latency_ns"][name]);
    }
  }
  if (report.contains("search")) plot.limit_ns = report["search"]["p99_ns"];
  return draw(plot);
}

std::string by_percentile(const Json& report) {
  constexpr int nines = 5;
  constexpr int points_a_nine = 24;
  Plot plot{.x_title = "percentile",
            .x_ticks = {{0, "0"}, {1, "90"}, {2, "99"}, {3, "99.9"}, {4, "99.99"}, {5, "99.999"}}};
  const auto add = [&plot](const std::string& name, const perf::Distribution& times) {
    if (times.empty()) return;
    Curve& curve = plot.curves.emplace_back(Curve{name, {}});
    for (int point = 0; point <= nines * points_a_nine; ++point) {
      const double x = double{1} * point / points_a_nine;
      if (std::pow(10, x) > static_cast<double>(times.count())) break;
      curve.points.emplace_back(x, times.percentile(100 - (100 / std::pow(10, x))));
    }
  };
  for (const Json& step : report["steps"]) {
    add(title_of(step), admin::distribution_of(step["latency_ns"]));
    if (report["steps"].size() == 1) add("to the reply", admin::distribution_of(step["answer_ns"]));
  }
  return draw(plot);
}

std::string settings(const Json& report) {
  std::vector<figures::Row> rows{{"Setting", "Value"}};
  for (const auto& [name, value] : report["settings"].items()) {
    rows.push_back({name, value.is_string() ? value.get<std::string>() : admin::to_line(value)});
  }
  return table(rows);
}

}  // namespace

std::string to_html(const Json& report) {
  const std::string title = "Load on " + report["target"].get<std::string>();
  const Json& step = main_step(report);
  std::string html = text::join(
      page_head, element("title", title), "\n<header>", element("h1", title),
      element("p", report["time"].get<std::string>().substr(0, 16).replace(10, 1, " ") + " UTC"),
      "</header>\n", headline(report), element("h2", "Latency against rate"), by_rate(report),
      element("h2", "Percentiles"), by_percentile(report),
      element("h2", step["offered_rate"].is_null() ? "In a closed loop" : "At " + title_of(step)),
      table(percentile_table(step)));
  if (report["steps"].size() > 1) html += element("h2", "Steps") + table(step_table(report));
  return html + element("h2", "Settings") + settings(report) + "</html>\n";
}

}  // namespace segue::load
