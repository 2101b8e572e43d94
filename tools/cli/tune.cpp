#include <iostream>

#include <segue/text.hpp>

#include "tools/cli/load_support.hpp"
#include "tools/figures.hpp"
#include "tools/tuner/tuner.hpp"
#include "tools/watch/screen.hpp"

namespace segue::cli {
namespace {

using admin::Json;
using Pointer = Json::json_pointer;
using tuner::Trial;

constexpr std::size_t columns = 100;

std::string show(const Json& value, std::string (*form)(double)) {
  return value.is_null() ? "-" : form(value.get<double>());
}

/// The counters that a trial is shown with: its heading, and where each worker has its rate.
std::vector<std::pair<std::string, Pointer>> counters_of(const Trial& trial) {
  std::vector<std::pair<std::string, Pointer>> counters{
      {"CPU", Pointer("/cpu_counters/cpu_ns/rate")},
      {"CYCLES", Pointer("/cpu_counters/cycles/rate")},
      {"MISSES", Pointer("/cpu_counters/cache_misses/rate")},
      {"CROSS", Pointer("/crossings")},
      {"SLEEPS", Pointer("/sleeps")},
      {"SYSCALLS", Pointer("/system_calls")}};
  std::erase_if(counters,
                [&](const auto& each) { return trial.per_message(each.second).is_null(); });
  return counters;
}

void print_trials(const tuner::Outcome& outcome) {
  const auto counters = counters_of(outcome.trials[0]);
  std::vector<figures::Row> rows{
      {"  WORKERS", "PLACEMENT", "IDLE", "BATCH", "MSG/S", "P50", "P99", "BUSY"}};
  for (const auto& [title, place] : counters) rows[0].push_back(title);
  for (const Trial& trial : outcome.trials) {
    const auto& [workers, placement, idle, batch_size] = trial.settings;
    double busiest = 0;
    for (const Json& worker : trial.interval["workers"]) {
      busiest = std::max(busiest, worker["busy_share"].get<double>());
    }
    figures::Row& row = rows.emplace_back(
        figures::Row{text::join(&trial == &outcome.trials[outcome.best] ? "> " : "  ", workers),
                     to_string(placement), tuner::to_string(idle), std::to_string(batch_size),
                     (trial.flat_out["generator"]["was_the_limit"] ? "*" : "") +
                         figures::amount(trial.flat_out["rate"]),
                     show(trial.paced.value(Pointer("/latency_ns/p50"), Json()), figures::time),
                     show(trial.paced.value(Pointer("/latency_ns/p99"), Json()), figures::time),
                     figures::percent(busiest)});
    for (const auto& [title, place] : counters) {
      row.push_back(
          show(trial.per_message(place), title == "CPU" ? figures::time : figures::amount));
    }
  }
  for (const std::string& line : figures::tabulate(rows, 3)) std::cout << line << '\n';
}

void print_notes(const tuner::Outcome& outcome) {
  const Trial& first = outcome.trials[0];
  std::string notes =
      text::join("The first line is the configuration as it is. P50 and P99 are at ",
                 figures::amount(first.paced["offered_rate"]),
                 " a second. The rest is flat out, and after BUSY for each message.");
  if (std::ranges::any_of(outcome.trials, [](const Trial& trial) {
        return trial.flat_out["generator"]["was_the_limit"] == true;
      })) {
    notes += " At a *, the generator was the limit.";
  }
  for (const std::string& note : outcome.notes) notes += " " + note;
  for (const std::string& note : watch::unavailable_counters(first.interval)) {
    notes += " Counters " + note;
  }
  for (const std::string& line : figures::wrap(text::printable(notes), columns)) {
    std::cout << line << '\n';
  }
}

void print_outcome(const tuner::Outcome& outcome) {
  print_trials(outcome);
  std::cout << '\n';
  print_notes(outcome);
  std::cout << '\n';
  for (const watch::Line& line : lay_out(outcome.trials[0].bottleneck, {.columns = columns})) {
    std::cout << line.text << '\n';
  }
  std::cout << (outcome.toml.empty() ? "\nNo other setting did better by more than the noise.\n"
                                     : "\nFor the line marked >, paste this:\n\n" + outcome.toml);
}

void print_json(const tuner::Outcome& outcome) {
  for (const Trial& trial : outcome.trials) {
    const auto& [workers, placement, idle, batch_size] = trial.settings;
    std::cout << admin::to_line({{"kind", "trial"},
                                 {"workers", workers},
                                 {"placement", to_string(placement)},
                                 {"idle", tuner::to_string(idle)},
                                 {"batch_size", batch_size},
                                 {"is_best", &trial == &outcome.trials[outcome.best]},
                                 {"flat_out", trial.flat_out},
                                 {"paced", trial.paced},
                                 {"counters", trial.interval},
                                 {"bottleneck", describe(trial.bottleneck)}})
              << '\n';
  }
  std::cout << admin::to_line(
                   {{"kind", "advice"}, {"toml", outcome.toml}, {"notes", outcome.notes}})
            << '\n';
}

}  // namespace

int tune(const TuneOptions& options) {
  const load::Script script = script_of(options.messages, Content::hl7_if_it_fits);
  Ticker ticker(false);
  tuner::Options tuning{
      .file = options.in_process.config,
      .doors = doors_of(options.in_process),
      .goal = options.goal == "latency" ? tuner::Goal::latency : tuner::Goal::throughput,
      .rate = options.rate,
      .on_progress = [&ticker](const tuner::Settings& settings, const load::Progress& progress) {
        return ticker.show(text::join(settings.workers, ", ", to_string(settings.placement), ", ",
                                      tuner::to_string(settings.idle), ", ", settings.batch_size),
                           progress);
      }};
  tuning.duration = options.duration.value_or(tuning.duration);
  const tuner::Outcome outcome = tuner::tune(script, tuning);
  ticker.clear();
  options.json ? print_json(outcome) : print_outcome(outcome);
  return exit_success;
}

}  // namespace segue::cli
