#include <sys/resource.h>

#include <iostream>
#include <utility>

#include <segue/engine.hpp>
#include <segue/text.hpp>

#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/signals.hpp"
#include "tools/config/configuration.hpp"

namespace segue::cli {
namespace {

int print(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) std::cerr << to_string(problem) << '\n';
  return exit_failure;
}

/// The usual soft limit of 1,024 exists for select(), which nothing here uses.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int serve(config::Configuration configuration) {
  const StopSignals signals;
  Log log;
  configuration.options.bad_components = BadComponents::skip;
  configuration.options.on_event = [&log](const Event& event) { log.write(event); };
  std::size_t undelivered = 0;
  std::size_t failed = 0;
  {
    Engine engine(std::move(configuration.topology), std::move(configuration.options));
    const Status status = engine.status();
    std::cout << "ready (points: " << status.points.size() << ", routes: " << status.routes.size()
              << ", workers: " << status.workers.size() << ")\n"
              << std::flush;
    while (!signals.wait(1)) log.catch_up();
    log.write({.text = "stopping"});
    undelivered = engine.stop();
    failed = engine.status().error_queue_size - undelivered;
  }
  if (undelivered + failed == 0) {
    log.write({.text = "stopped"});
  } else {
    log.write({.severity = undelivered > 0 ? Severity::error : Severity::warning,
               .text = text::join("stopped; durability is \"memory\", so these messages are lost: ",
                                  undelivered, " undelivered, ", failed, " in the error queue")});
  }
  return undelivered == 0 ? exit_success : exit_failure;
}

}  // namespace

int check(const std::string& file) {
  const config::Configuration configuration = config::load(file);
  if (const auto problems = all_problems(configuration); !problems.empty()) return print(problems);
  const Declarations& declared = configuration.topology.declarations();
  std::cout << text::printable(file) << ": no problems (points: " << declared.points.size()
            << ", routes: " << declared.routes.size() << ")\n";
  return exit_success;
}

int check_usage(const Topology& topology) {
  const std::vector<Problem> problems = segue::check(topology, {.threads = Threads::none});
  for (const Problem& problem : problems) std::cerr << "segue: " << problem.cause << '\n';
  return problems.empty() ? exit_success : exit_usage;
}

int run(const std::string& file) {
  config::Configuration configuration = config::load(file);
  if (!configuration.problems.empty()) return print(all_problems(configuration));
  allow_all_descriptors();
  try {
    return serve(std::move(configuration));
  } catch (const SetupError& error) {
    return print(error.problems());
  }
}

}  // namespace segue::cli
