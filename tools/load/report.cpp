#include "tools/load/report.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <segue/text.hpp>

#include "tools/admin/status.hpp"
#include "tools/watch/screen.hpp"

namespace segue::load {
namespace {

using figures::Row;

constexpr std::array end_names{"taken", "answered", "arrived", "finished"};

std::string rate_of(double rate) { return figures::amount(rate) + "/s"; }

std::vector<std::string> complaints_of(const Result& result) {
  std::vector<std::string> complaints;
  if (!result.failure.empty()) complaints.push_back(result.failure);
  const auto add = [&complaints](std::uint64_t count, const char* what) {
    if (count > 0) complaints.push_back(figures::exact(count) + " " + what);
  };
  add(result.faults.lost, "lost");
  add(result.faults.duplicated, "duplicated");
  add(result.faults.reordered, "out of order");
  add(result.faults.damaged, "damaged (if the target is meant to change messages, add --changed)");
  add(result.faults.unknown, "unknown: not of this run, or with a changed id");
  add(result.faults.refused, "refused");
  add(result.faults.unanswered, "unanswered");
  return complaints;
}

std::vector<std::string> remarks_on(const Result& result) {
  std::vector<std::string> remarks;
  if (result.was_interrupted) remarks.emplace_back("The run was interrupted.");
  if (result.seconds == 0) return remarks;
  if (result.end == Target::End::finished && result.latency_ns.empty() && result.sent > 100) {
    remarks.emplace_back("No message reached an output.");
  } else if (result.latency_ns.count() < 100 && result.is_sound()) {
    remarks.emplace_back(
        "Under 100 messages were timed, which is too few to go by. Run for longer.");
  }
  if (result.offered_rate && !result.has_kept_up() && (result.is_sound() || result.unsent > 0)) {
    remarks.push_back(text::join(
        "The rate was not held. ", figures::exact(result.unsent),
        " messages were still due at the end, and count with the time that they had waited."));
  }
  if (!result.is_limited_by_generator()) return remarks;
  remarks.push_back(
      result.offered_rate && result.has_kept_up()
          ? "The generator was the limit: it was itself " +
                figures::time(static_cast<double>(result.lateness_ns.percentile(99))) +
                " late at p99, which is part of these latencies. Give it a CPU of its own."
          : "The generator was the limit: it was busy " + figures::percent(result.busy_share) +
                " of the time, so the target may be faster than this.");
  return remarks;
}

std::string percentile_of(const perf::Distribution& times, double percent) {
  // With too few samples, a high percentile would only repeat the maximum.
  const bool is_known =
      percent == 100 ? !times.empty() : static_cast<double>(times.count()) * (100 - percent) >= 99;
  return is_known ? figures::time(static_cast<double>(times.percentile(percent))) : "-";
}

std::string verdict_of(const Json& report) {
  std::string complaints;
  std::uint64_t sent = 0;
  bool is_all_checked = true;
  for (const Json& step : report["steps"]) {
    for (const Json& complaint : step["complaints"]) {
      complaints += (complaints.empty() ? "FAILED: " : "; ") + complaint.get<std::string>();
    }
    sent += step["sent"].get<std::uint64_t>();
    is_all_checked &= step["end"] == "arrived" && step["interrupted"] == false;
  }
  if (!complaints.empty() || !is_all_checked) return complaints;
  return text::join("All ", figures::exact(sent), " messages arrived once and in order",
                    report["settings"].contains("changed") ? "." : ", byte for byte.");
}

}  // namespace

Json describe(const Result& result) {
  Json step{{"offered_rate", result.offered_rate ? Json(*result.offered_rate) : Json()},
            {"rate", result.rate},
            {"seconds", result.seconds},
            {"sent", result.sent},
            {"unsent", result.unsent},
            {"kept_up", result.has_kept_up()},
            {"interrupted", result.was_interrupted},
            {"end", end_names.at(static_cast<std::size_t>(result.end))},
            {"complaints", complaints_of(result)},
            {"remarks", remarks_on(result)}};
  for (const auto& [name, member] : Faults::fields()) step["faults"][name] = result.faults.*member;
  step["generator"] = {
      {"was_the_limit", result.is_limited_by_generator()},
      {"busy_share", result.busy_share},
      {"lateness_p99_ns", result.offered_rate ? Json(result.lateness_ns.percentile(99)) : Json()}};
  step["latency_ns"] = admin::describe(result.latency_ns);
  step["answer_ns"] = admin::describe(result.answer_ns);
  Json& listed = step["slices"] = Json::array();
  for (const auto& [rate, times] : result.slices) {
    Json& slice = listed.emplace_back(Json{{"rate", rate}});
    if (!times.empty()) {
      slice.update({{"p50", times.percentile(50)}, {"p99", times.percentile(99)}});
    }
  }
  return step;
}

const Json& main_step(const Json& report) {
  const Json found = report.value(Json::json_pointer("/search/rate"), Json());
  return *std::ranges::max_element(report.at("steps"), {}, [&](const Json& step) {
    return std::pair(found.is_number() && step["offered_rate"] == found,
                     step["seconds"] > 0 ? step["rate"].get<double>() : -1);
  });
}

std::string title_of(const Json& step) {
  return step.at("offered_rate").is_null() ? "closed loop" : rate_of(step["offered_rate"]);
}

std::vector<Row> percentile_table(const Json& step) {
  std::vector<Row> rows{{"Latency", "p50", "p90", "p99", "p99.9", "p99.99", "max"}};
  const auto add = [&rows](const std::string& end, const Json& described) {
    if (described.is_null()) return;
    const perf::Distribution times = admin::distribution_of(described);
    Row& row = rows.emplace_back(1, end == "taken"      ? "to the socket"
                                    : end == "answered" ? "to the reply"
                                    : end == "arrived"  ? "to the far end"
                                                        : "to an output");
    for (const double percent : {50.0, 90.0, 99.0, 99.9, 99.99, 100.0}) {
      row.push_back(percentile_of(times, percent));
    }
  };
  add("answered", step.at("answer_ns"));
  add(step.at("end"), step.at("latency_ns"));
  return rows;
}

std::vector<Row> step_table(const Json& report) {
  std::vector<Row> rows{{"Offered", "Achieved", "p50", "p99", "p99.9", "max", "Limit"}};
  for (const Json& step : report.at("steps")) {
    const perf::Distribution times = admin::distribution_of(step.at("latency_ns"));
    Row& row = rows.emplace_back(Row{title_of(step), rate_of(step.at("rate"))});
    for (const double percent : {50.0, 99.0, 99.9, 100.0}) {
      row.push_back(percentile_of(times, percent));
    }
    row.emplace_back(!step.at("complaints").empty()             ? "FAULTS"
                     : step.at("generator").at("was_the_limit") ? "generator"
                     : step.at("kept_up")                       ? ""
                                                                : "target");
  }
  return rows;
}

std::string finding_of(const Json& report) {
  if (!report.contains("search")) return "";
  const Json& search = report["search"];
  const std::string limit = "p99 within " + figures::time(search.at("p99_ns"));
  return search.at("rate").is_null() ? "No rate held " + limit + "."
                                     : text::join("The highest rate that held ", limit, " is ",
                                                  rate_of(search["rate"]), ".");
}

std::string to_text(const Json& report) {
  constexpr watch::Size size{.columns = 100, .rows = 60};
  const Json& step = main_step(report);
  const double rate = step["rate"];
  const double bytes = rate * report["settings"]["message_bytes"].get<double>();
  std::string told = text::join(
      figures::amount(rate), " messages a second (", text::size(static_cast<std::uint64_t>(bytes)),
      "/s), ", step["offered_rate"].is_null() ? "in a closed loop" : "offered " + title_of(step),
      ", over ", figures::time(1e9 * step["seconds"].get<double>()), "\n");
  if (step["seconds"] == 0) told = "Nothing was measured.\n";
  const auto add = [&told](const std::vector<std::string>& lines) {
    if (!lines.empty()) told += '\n';
    for (const std::string& line : lines) told += line + '\n';
  };
  const auto say = [&](const std::string& words) {
    add(figures::wrap(text::printable(words), size.columns));
  };
  if (const std::vector<Row> rows = percentile_table(step);
      rows.size() > 1 && step["seconds"] > 0) {
    add(figures::tabulate(rows, 1));
  }
  if (report["steps"].size() > 1) {
    add(figures::tabulate(step_table(report), 1));
  } else if (step.contains("counters")) {
    const watch::Bottleneck bottleneck =
        find_bottleneck(step["counters"], watch::Outputs::stand_ins);
    told += '\n';
    for (const watch::Line& line : lay_out(step["counters"], bottleneck, size)) {
      told += line.text + '\n';
    }
  }
  say(finding_of(report));
  for (const Json& remark : step["remarks"]) say(remark);
  say(verdict_of(report));
  return told;
}

}  // namespace segue::load
