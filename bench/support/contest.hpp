#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

/// A contest runs Segue, its peers and a floor in short rounds, one after another, and judges by
/// the median of each round's ratio. On a virtual machine the cost of crossing cores changes from
/// second to second, so only figures from the same round compare.
namespace segue::bench {

/// What one round measured, by name.
using Figures = std::map<std::string, double>;

struct Target {
  enum class Bound : std::uint8_t { at_least, at_most, none };

  std::string numerator;
  std::string denominator;  ///< Empty to judge the numerator itself.
  Bound bound = Bound::none;
  double value = 0;
  bool in_every_round = false;
};

inline Target at_least(double value, std::string numerator, std::string denominator = "") {
  return {std::move(numerator), std::move(denominator), Target::Bound::at_least, value};
}
inline Target at_most(double value, std::string numerator, std::string denominator = "") {
  return {std::move(numerator), std::move(denominator), Target::Bound::at_most, value};
}
inline Target never(std::string count) {
  return {std::move(count), "", Target::Bound::at_most, 0, true};
}
inline Target shown(std::string numerator, std::string denominator) {
  return {std::move(numerator), std::move(denominator)};
}

using Round = std::function<Figures()>;

struct Contest {
  std::string name;
  std::string title;
  int rounds = 0;
  std::function<Round()> prepare;  ///< What the round holds is kept for all rounds.
  std::vector<Target> targets;
};

void enter(Contest contest);

/// A line to print beside the present contest. It replaces any other on that subject.
void add_note(const std::string& subject, const std::string& text);

/// Prints every ratio against its target. Returns whether all were met.
bool print_verdicts();

/// Throws if a contestant lost, reordered or damaged something.
inline void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

/// Reorders `values`.
double percentile(std::vector<double>& values, double fraction);

}  // namespace segue::bench
