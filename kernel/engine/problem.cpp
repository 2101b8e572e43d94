#include <segue/problem.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

#include <segue/text.hpp>

namespace segue {
namespace {

/// Insertions, deletions and replacements that turn one into the other, or `limit` if that many.
std::size_t edit_distance(std::string_view from, std::string_view to, std::size_t limit) {
  if (std::max(from.size(), to.size()) - std::min(from.size(), to.size()) >= limit) return limit;
  std::vector<std::size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced =
          diagonal + (text::lower(letter) == text::lower(to[column - 1]) ? 0 : 1);
      diagonal =
          std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
    }
    if (std::ranges::min(row) >= limit) return limit;
  }
  return std::min(row.back(), limit);
}

std::string list(const std::vector<Problem>& problems) {
  std::string lines;
  for (const Problem& problem : problems) lines += (lines.empty() ? "" : "\n") + to_string(problem);
  return lines;
}

}  // namespace

std::string to_string(const Problem& problem) {
  std::string place = problem.file;
  if (problem.line != 0) place += text::join(":", problem.line);
  if (!place.empty()) place += ": ";
  if (!problem.component.empty()) place += problem.component + ": ";
  return text::printable(place + problem.cause);
}

Problem locate(Problem problem, const Origin& origin) {
  if (problem.file.empty()) problem.file = origin.file;
  if (problem.line == 0) {
    const auto setting = origin.setting_lines.find(problem.setting);
    problem.line = setting != origin.setting_lines.end() ? setting->second : origin.line;
  }
  return problem;
}

SetupError::SetupError(std::vector<Problem> problems)
    : std::runtime_error(list(problems)), problems_(std::move(problems)) {}

std::string suggest(std::string_view misspelt, std::span<const std::string_view> names) {
  std::size_t least = std::max<std::size_t>(misspelt.size() / 3, 2) + 1;
  std::string_view nearest;
  for (const std::string_view name : names) {
    if (const std::size_t distance = edit_distance(misspelt, name, least); distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest.empty() ? "" : "; did you mean " + text::quote(nearest) + "?";
}

}  // namespace segue
