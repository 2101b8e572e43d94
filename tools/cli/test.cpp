#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <set>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/cli/commands.hpp"
#include "tools/cli/message_file.hpp"
#include "tools/cli/remote.hpp"
#include "tools/files.hpp"
#include "tools/rehearsal/rehearsal.hpp"
#include "tools/rehearsal/stand_ins.hpp"

namespace segue::cli {
namespace {

namespace fs = std::filesystem;

fs::path saved_file(const TestOptions& options, const std::string& message_file) {
  return options.expected / fs::path(message_file).filename().concat(".json");
}

void print_outcomes(const std::string& file, const rehearsal::Outcomes& outcomes, bool as_json) {
  if (outcomes.empty() && !as_json) std::cout << text::printable(file) << ": joined a batch\n";
  for (Json outcome : outcomes) {
    if (as_json) {
      outcome["file"] = file;
      std::cout << admin::to_line(outcome) << '\n';
      continue;
    }
    std::cout << text::printable(file) << ": " << shown(outcome["outcome"]);
    if (!outcome["point"].is_null()) {
      std::cout << (outcome["outcome"] == "sent" ? " to " : " at ") << shown(outcome["point"]);
    }
    if (!outcome["error"].is_null()) std::cout << ": " << shown(outcome["error"]);
    const char* joint = "\n  by ";
    for (const Json& place : outcome["path"]) {
      std::cout << std::exchange(joint, " -> ") << shown(place);
    }
    std::cout << '\n';
  }
}

void save(const fs::path& file, const Json& outcomes) {
  fs::create_directories(file.parent_path());
  write_file(file, outcomes.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

/// Prints each difference, and returns whether there is none.
bool compare(const fs::path& file, const Json& outcomes) {
  nlohmann::json expected;  // In this kind, the order of fields does not count.
  const auto complain = [&file](const std::string& what) {
    std::cerr << text::printable(file.string() + ": " + what) << '\n';
    return false;
  };
  try {
    expected = nlohmann::json::parse(read_text_file(file, max_message_bytes));
  } catch (const std::exception& error) {
    return complain(text::join(error.what(), "; --update saves the present results"));
  }
  const auto actual = nlohmann::json::parse(admin::to_line(outcomes));
  for (const nlohmann::json& change : nlohmann::json::diff(expected, actual)) {
    const std::string path = change.at("path");
    const auto at = [&path](const nlohmann::json& whole) {
      const nlohmann::json::json_pointer pointer(path);
      return whole.contains(pointer) ? whole[pointer].dump() : "nothing";
    };
    complain(text::join("at ", path.empty() ? "/" : path, ", expected ",
                        change["op"] == "add" ? "nothing" : at(expected), " but got ",
                        change.contains("value") ? change["value"].dump() : "nothing"));
  }
  return expected == actual;
}

}  // namespace

int test(const TestOptions& options) {
  config::Configuration configuration = config::load(options.file);
  if (const auto problems = all_problems(configuration); !problems.empty()) return print(problems);
  const std::size_t entrance =
      rehearsal::find_point(graph_of(configuration.topology), options.input);
  const std::string assumed = configuration.topology.declarations().points[entrance].input.charset;
  std::vector<std::string> bodies;
  std::set<fs::path> saved;
  for (const std::string& file : options.messages) {
    bodies.push_back(read_body(file, options.raw, Several::join, assumed));
    if (!options.expected.empty() && !saved.insert(saved_file(options, file)).second) {
      throw std::runtime_error("two files would both have their results in " +
                               saved_file(options, file).string());
    }
  }

  const std::vector<rehearsal::Outcomes> results =
      rehearsal::run(std::move(configuration), options.input, bodies, [](const Event& event) {
        constexpr std::array levels{"info", "warning", "error"};
        std::cerr << levels.at(static_cast<std::size_t>(event.severity)) << ": "
                  << text::printable(event.component + ": " + event.text) << '\n';
      });
  std::size_t failures = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::string& file = options.messages[index];
    const bool is_stuck = std::ranges::any_of(
        results[index], [](const Json& each) { return each["outcome"] == "stuck"; });
    if (options.json || options.expected.empty() || is_stuck) {
      print_outcomes(file, results[index], options.json);
    }
    if (options.update) save(saved_file(options, file), results[index]);
    const bool is_as_expected =
        options.expected.empty() || compare(saved_file(options, file), results[index]);
    if (is_stuck || !is_as_expected) ++failures;
  }
  if (!options.expected.empty() && !options.json) {
    std::cout << results.size() - failures << " of " << results.size()
              << (options.update ? " saved\n" : " as expected\n");
  }
  return failures == 0 ? exit_success : exit_failure;
}

}  // namespace segue::cli
