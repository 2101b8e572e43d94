#include <openssl/crypto.h>
#include <systemd/sd-daemon.h>

#include <iostream>
#include <utility>

#include <segue/engine.hpp>
#include <segue/text.hpp>

#include "tools/cli/commands.hpp"
#include "tools/cli/limits.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/services.hpp"
#include "tools/cli/signals.hpp"
#include "tools/config/configuration.hpp"

namespace segue::cli {
namespace {

/// The last line of the log.
Event outcome(const Status& status, std::size_t undelivered) {
  const std::size_t failed = status.error_queue_size - undelivered;
  if (status.store && status.store->state == StoreState::failed) {
    return {.severity = Severity::error, .text = "stopped, as the journal has failed"};
  }
  if (status.store) {
    return {.text = text::join("stopped; the journal keeps ", status.store->waiting,
                               " messages to deliver, ", failed, " failed and ",
                               status.hold_queue_size, " held")};
  }
  if (status.error_queue_size + status.hold_queue_size == 0) return {.text = "stopped"};
  return {.severity = undelivered > 0 ? Severity::error : Severity::warning,
          .text = text::join(
              "stopped; durability is \"memory\", so these messages are lost: ", undelivered,
              " undelivered, ", failed, " in the error queue, ", status.hold_queue_size, " held")};
}

void await_end(const Engine& engine, Services& services, const Signals& signals, Log& log) {
  for (int signal = 0; (signal == 0 || signal == SIGHUP) && !engine.has_failed();
       signal = signals.wait(1)) {
    log.catch_up();
    if (signal == SIGHUP) services.reload_on_signal();
    services.keep_watch();
  }
}

/// Runs until it is told to stop, or its journal fails.
Event run_engine(const std::string& file, config::Configuration configuration,
                 const Signals& signals, Log& log) {
  for (const Problem& each : configuration.resource_problems) {
    log.write({.severity = Severity::error, .text = to_string(each)});
  }
  for (const Problem& each : configuration.warnings) {
    log.write({.severity = Severity::warning, .text = to_string(each)});
  }
  configuration.options.bad_components = BadComponents::skip;
  configuration.options.on_event = [&log](const Event& event) { log.write(event); };
  Engine engine(std::move(configuration.topology), std::move(configuration.options));
  const Status status = engine.status();
  if (std::error_code unknown;
      !status.store && exists(configuration.data_dir / "journal", unknown)) {
    log.write({.severity = Severity::warning,
               .text = "durability is \"memory\", so any messages in the journal of " +
                       configuration.data_dir.string() + " stay there undelivered"});
  }
  Services services(file, configuration, engine, log);
  std::cout << "ready (points: " << status.points.size() << ", routes: " << status.routes.size()
            << ", workers: " << status.workers.size() << ")\n"
            << std::flush;
  sd_notify(0, "READY=1");
  await_end(engine, services, signals, log);
  sd_notify(0, "STOPPING=1");
  log.write({.text = "stopping"});
  const std::size_t undelivered = engine.stop();
  return outcome(engine.status(), undelivered);
}

int serve(const std::string& file, config::Configuration configuration) {
  const Signals signals;
  Log log;
  const Event last = run_engine(file, std::move(configuration), signals, log);
  log.write(last);
  return last.severity == Severity::error ? exit_failure : exit_success;
}

}  // namespace

int run(const std::string& file) {
  // A thread of libnats may still be closing its connection while the process exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  config::Configuration configuration = config::load(file);
  if (!configuration.problems.empty()) return print(all_problems(configuration));
  allow_all_descriptors();
  try {
    return serve(file, std::move(configuration));
  } catch (const SetupError& error) {
    return print(error.problems());
  }
}

}  // namespace segue::cli
