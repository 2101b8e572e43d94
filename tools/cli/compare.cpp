#include <format>
#include <iostream>

#include <segue/text.hpp>

#include "tools/cli/measuring.hpp"
#include "tools/files.hpp"
#include "tools/load/comparison.hpp"

namespace segue::cli {
namespace {

using admin::Json;

Json read_report(const std::string& file) try {
  // The depth is limited, as copying and printing a value recurse.
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return depth < 32;
  };
  Json report = Json::parse(read_text_file(file, std::size_t{256} << 20), is_shallow);
  if (!report.is_object() || !report.value("segue_load", Json()).is_number()) {
    throw FileError("it is not a run that segue load --save has written");
  }
  if (report["segue_load"] != load::report_version) throw FileError("it is from a later version");
  for (const Json& step : report.at("steps")) {
    if (!step.at("complaints").empty()) {
      throw FileError("that run failed, so its figures mean nothing");
    }
  }
  return report;
} catch (const Json::parse_error& error) {
  throw std::runtime_error(text::join(
      file, ": it is not a run that segue load --save has written; the JSON breaks off at byte ",
      error.byte));
} catch (const FileError& error) {
  throw std::runtime_error(file + ": " + error.what());
}

figures::Row row_of(const Json& change) {
  const double before = change["before"];
  const double after = change["after"];
  const auto show = change["figure"] == "rate" ? figures::amount : figures::time;
  return {change["step"],
          change["figure"],
          show(before),
          show(after),
          std::format("{:+.1f}%", 100 * (after - before) / before),
          std::format("±{:.1f}%", 100 * change["noise"].get<double>() / before),
          change["verdict"]};
}

void warn_of(const std::string& file, const Json& report) {
  const auto was_limited = [](const Json& step) {
    return step.at("generator").at("was_the_limit") == true;
  };
  if (std::ranges::none_of(report.at("steps"), was_limited)) return;
  std::cerr << "warning: " << text::printable(file)
            << " has a step in which the generator was the limit\n";
}

}  // namespace

int compare_loads(const std::string& before, const std::string& after, bool json) try {
  const Json earlier = read_report(before);
  const Json later = read_report(after);
  for (const std::string& name : load::differing_settings(earlier, later)) {
    std::cerr << "warning: the runs differ in " << text::printable(name) << '\n';
  }
  warn_of(before, earlier);
  warn_of(after, later);
  const Json changes = load::compare(earlier, later);
  if (changes.empty()) throw std::runtime_error("the runs have no step with the same offered rate");
  std::vector<figures::Row> rows{
      {"Step", "Figure", "Before", "After", "Change", "Noise", "Verdict"}};
  for (const Json& change : changes) {
    json ? void(std::cout << admin::to_line(change) << '\n') : rows.push_back(row_of(change));
  }
  if (json) return exit_success;
  for (const std::string& line : figures::tabulate(rows, 2)) std::cout << line << '\n';
  if (std::ranges::any_of(changes, [](const Json& each) {
        return each["verdict"] == "better" || each["verdict"] == "worse";
      })) {
    std::cout << "\nThe noise is that within each run. Repeat both to rule out a change in the "
                 "machine.\n";
  }
  return exit_success;
} catch (const Json::exception& error) {
  throw std::runtime_error(text::join("a saved run has been changed: ", error.what()));
}

}  // namespace segue::cli
