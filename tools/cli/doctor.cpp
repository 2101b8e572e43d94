#include "tools/doctor/doctor.hpp"

#include <array>
#include <format>
#include <iostream>

#include <segue/text.hpp>

#include "tools/admin/json.hpp"
#include "tools/cli/measuring.hpp"
#include "tools/config/configuration.hpp"
#include "tools/figures.hpp"

namespace segue::cli {
namespace {

using doctor::Finding;
using doctor::Verdict;

doctor::Patient patient_of(const Target& target) {
  if (!target.data_dir.empty()) return {.data_dir = target.data_dir};
  if (target.config == Target().config && !std::filesystem::exists(target.config)) {
    return {.data_dir = "."};
  }
  config::Configuration configuration = config::load(target.config);
  if (!configuration.problems.empty()) throw SetupError(std::move(configuration.problems));
  const EngineOptions& options = configuration.options;
  return {.data_dir = options.store.value() ? configuration.data_dir : "",
          .cpus = options.cpus,
          .workers = options.workers,
          .spins = options.idle == Idle::spin};
}

const char* word_for(Verdict verdict) {
  return std::array{"ok", "note", "warning", "problem"}.at(static_cast<std::size_t>(verdict));
}

void print(const Finding& finding) {
  std::string margin = std::format("{:<9}{:<16}", word_for(finding.verdict), finding.check);
  for (const std::string& words :
       {finding.text, finding.fix.empty() ? "" : "Fix: " + finding.fix}) {
    for (const std::string& line : figures::wrap(text::printable(words), 100 - margin.size())) {
      std::cout << std::exchange(margin, std::string(margin.size(), ' ')) << line << '\n';
    }
  }
}

}  // namespace

int examine(const Target& target) {
  const doctor::Patient patient = patient_of(target);
  bool has_problem = false;
  for (const auto part :
       {doctor::examine_processors, doctor::examine_kernel, doctor::examine_disk}) {
    for (const Finding& finding : part(patient)) {
      has_problem |= finding.verdict == Verdict::problem;
      if (!target.json) {
        print(finding);
        continue;
      }
      std::cout << admin::to_line(
                       {{"check", finding.check},
                        {"verdict", word_for(finding.verdict)},
                        {"finding", finding.text},
                        {"fix", finding.fix.empty() ? admin::Json() : admin::Json(finding.fix)}})
                << '\n';
    }
  }
  return has_problem ? exit_failure : exit_success;
}

}  // namespace segue::cli
