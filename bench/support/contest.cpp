#include "bench/support/contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <deque>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "bench/support/cores.hpp"
#include "tools/doctor/probes.hpp"

namespace segue::bench {
namespace {

constexpr const char* line_trip = "cache line round trip, ns";

struct Record {
  Contest contest;
  std::vector<Figures> rounds{};
  std::map<std::string, std::string> notes{};
  std::string error{};
};

std::deque<Record>& records() {
  static std::deque<Record> all;
  return all;
}

std::map<std::string, std::string>& present_notes() {
  static std::map<std::string, std::string> notes;
  return notes;
}

std::vector<double> ratios(const Record& record, const std::string& numerator,
                           const std::string& denominator = "") {
  std::vector<double> values;
  values.reserve(record.rounds.size());
  for (const Figures& figures : record.rounds) {
    values.push_back(figures.at(numerator) / (denominator.empty() ? 1 : figures.at(denominator)));
  }
  return values;
}

double median(std::vector<double> values) { return percentile(values, 0.5); }

void run(benchmark::State& state, Record& record) {
  try {
    const Round round = record.contest.prepare();
    round();  // To warm up.
    while (state.KeepRunning()) {
      const double trip_ns = doctor::cache_line_round_trip_ns(near_core(), far_core());
      record.rounds.push_back(round());
      record.rounds.back()[line_trip] = trip_ns;
    }
    for (const auto& [name, value] : record.rounds.front()) {
      state.counters[name] = median(ratios(record, name));
    }
  } catch (const std::exception& error) {
    record.error = error.what();
    state.SkipWithError(error.what());
  }
  record.notes = std::exchange(present_notes(), {});
}

bool print_verdict(const Record& record, const Target& target) {
  const std::vector<double> values = ratios(record, target.numerator, target.denominator);
  const auto [least, most] = std::ranges::minmax(values);
  const double judged = target.in_every_round ? most : median(values);
  const bool is_floor = target.bound == Target::Bound::at_least;
  const bool met = target.bound == Target::Bound::none ||
                   (is_floor ? judged >= target.value : judged <= target.value);

  const char* verdict = met ? "met" : "MISSED";
  std::cout << "  " << std::left << std::setw(7)
            << (target.bound == Target::Bound::none ? "" : verdict) << target.numerator
            << (target.denominator.empty() ? "" : " / ") << target.denominator << " = " << judged
            << " (rounds: " << least << " to " << most << ")";
  if (target.bound != Target::Bound::none) {
    std::cout << ", target " << (is_floor ? "at least " : "at most ") << target.value;
  }
  std::cout << '\n';
  return met;
}

}  // namespace

void enter(Contest contest) {
  Record& record = records().emplace_back(Record{std::move(contest)});
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it
  benchmark::RegisterBenchmark(record.contest.name.c_str(),
                               [&record](benchmark::State& state) { run(state, record); })
      ->Iterations(record.contest.rounds)
      ->Unit(benchmark::kMillisecond);
}

void add_note(const std::string& subject, const std::string& text) {
  present_notes()[subject] = text;
}

bool print_verdicts() {
  bool all_met = true;
  std::cout << std::setprecision(4);
  for (const Record& record : records()) {
    if (record.rounds.empty() && record.error.empty()) continue;
    std::cout << '\n' << record.contest.name << ": " << record.contest.title << '\n';
    if (!record.error.empty()) {
      std::cout << "  FAILED " << record.error << '\n';
      all_met = false;
      continue;
    }
    for (const auto& [name, value] : record.rounds.front()) {
      std::cout << "         " << std::left << std::setw(44) << name << median(ratios(record, name))
                << '\n';
    }
    for (const Target& target : record.contest.targets) all_met &= print_verdict(record, target);
    for (const auto& [subject, text] : record.notes) {
      std::cout << "         " << subject << ": " << text << '\n';
    }
  }
  return all_met;
}

double percentile(std::vector<double>& values, double fraction) {
  const auto rank = values.begin() +
                    static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, rank);
  return *rank;
}

}  // namespace segue::bench
