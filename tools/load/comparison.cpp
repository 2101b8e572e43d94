#include "tools/load/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/load/search.hpp"

namespace segue::load {
namespace {

constexpr double least_noise = 0.03;

const char* name_of(Figure figure) {
  return std::array{"rate", "p50", "p99"}.at(static_cast<std::size_t>(figure));
}

double value_of(Figure figure, const Json& step) {
  const Json& holder = figure == Figure::rate ? step : step.at("latency_ns");
  return holder.is_null() ? 0 : holder.at(name_of(figure)).get<double>();
}

double variance_of(Figure figure, const Json& step) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const Json& slice : step.at("slices")) {
    if (!slice.contains(name_of(figure))) continue;
    const double value = slice[name_of(figure)];
    count += 1;
    sum += value;
    squares += value * value;
  }
  // From a single sample nothing can be told, so all of it counts as noise.
  if (count < 2) return std::pow(value_of(figure, step), 2);
  return std::max(squares - (sum * sum / count), 0.0) / (count - 1);
}

Json describe(const std::string& step, const std::string& figure, const Change& change) {
  const bool is_better = (change.after > change.before) == (figure == "rate");
  return {{"step", step},
          {"figure", figure},
          {"before", change.before},
          {"after", change.after},
          {"noise", change.noise},
          {"verdict", !change.is_noise()                 ? (is_better ? "better" : "worse")
                      : change.noise > change.before / 2 ? "too noisy to tell"
                                                         : "within the noise"}};
}

}  // namespace

bool Change::is_noise() const noexcept { return std::abs(after - before) <= noise; }

Change change_of(Figure figure, const Json& step_before, const Json& step_after) {
  const double before = value_of(figure, step_before);
  const double variance = (variance_of(figure, step_before) + variance_of(figure, step_after)) / 2;
  return {before, value_of(figure, step_after),
          std::max(2 * std::sqrt(variance), least_noise * before)};
}

Json compare(const Json& before, const Json& after) {
  Json changes = Json::array();
  for (const Json& earlier : before.at("steps")) {
    const auto later = std::ranges::find_if(after.at("steps"), [&](const Json& step) {
      return step.at("offered_rate") == earlier.at("offered_rate");
    });
    if (later == after.at("steps").end()) continue;
    for (const Figure figure : {Figure::rate, Figure::p50, Figure::p99}) {
      const Change change = change_of(figure, earlier, *later);
      if (change.before == 0 || change.after == 0) continue;
      changes.push_back(describe(title_of(earlier), name_of(figure), change));
    }
  }
  const Json::json_pointer found("/search/rate");
  if (before.value(found, Json()).is_number() && after.value(found, Json()).is_number()) {
    // A search is as noisy as the rate that it began from, and has its resolution besides.
    const Change flat_out = change_of(Figure::rate, before["steps"].at(0), after["steps"].at(0));
    const double share = (flat_out.noise / flat_out.before) + search_resolution;
    const double rate = before[found];
    changes.push_back(describe("search", "rate", {rate, after[found], share * rate}));
  }
  return changes;
}

std::vector<std::string> differing_settings(const Json& before, const Json& after) {
  std::vector<std::string> names;
  Json all = before.at("settings");
  all.update(after.at("settings"));
  for (const auto& [name, value] : all.items()) {
    if (before["settings"].value(name, Json()) != after["settings"].value(name, Json())) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace segue::load
