#include <functional>
#include <iostream>
#include <mutex>
#include <optional>
#include <utility>

#include <segue/engine.hpp>
#include <segue/text.hpp>

#include "tools/admin/control_socket.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/limits.hpp"
#include "tools/cli/log.hpp"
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

/// Applies the file as it is now, and logs what came of that.
class Reloader {
 public:
  Reloader(std::string file, std::string engine_table, Engine& engine, Log& log)
      : file_(std::move(file)),
        engine_table_(std::move(engine_table)),
        engine_(engine),
        log_(log) {}

  std::vector<Problem> reload() {
    const std::scoped_lock turn(mutex_);  // Or an older reading could be applied last.
    try {
      config::Configuration configuration = config::load(file_);
      if (!configuration.problems.empty() || !configuration.resource_problems.empty()) {
        throw SetupError(all_problems(configuration));
      }
      std::vector<Problem> warnings = all_warnings(configuration);
      if (configuration.engine_table != engine_table_) {
        warnings.push_back(
            {.cause = "the changes to [engine] take effect at the next start", .file = file_});
      }
      engine_.reload(std::move(configuration.topology));
      for (const Problem& each : warnings) {
        log_.write({.severity = Severity::warning, .text = to_string(each)});
      }
      log_.write({.text = "reloaded " + file_});
      return warnings;
    } catch (const std::exception& error) {
      log_.write({.severity = Severity::error,
                  .text = text::join("nothing was reloaded: ", first_line(error))});
      throw;
    }
  }

 private:
  static std::string first_line(const std::exception& error) {
    const auto* setup = dynamic_cast<const SetupError*>(&error);
    if (setup == nullptr || setup->problems().size() == 1) return error.what();
    return text::join(to_string(setup->problems()[0]), " (segue check lists all ",
                      setup->problems().size(), " problems)");
  }

  const std::string file_;
  const std::string engine_table_;
  Engine& engine_;
  Log& log_;
  std::mutex mutex_;
};

void await_end(const Engine& engine, Reloader& reloader, const Signals& signals, Log& log) {
  for (int signal = 0; (signal == 0 || signal == SIGHUP) && !engine.has_failed();
       signal = signals.wait(1)) {
    log.catch_up();
    try {
      if (signal == SIGHUP) reloader.reload();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it has been logged
    }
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
  Reloader reloader(file, configuration.engine_table, engine, log);
  const admin::Service service{engine, [&reloader] { return reloader.reload(); }};
  std::optional<admin::ControlServer> control;
  try {
    control.emplace(configuration.data_dir, std::bind_front(admin::handle, service));
  } catch (const std::exception& error) {
    log.write(
        {.severity = Severity::warning,
         .text = text::join("commands cannot reach this engine, as it has no control socket: ",
                            error.what())});
  }
  std::cout << "ready (points: " << status.points.size() << ", routes: " << status.routes.size()
            << ", workers: " << status.workers.size() << ")\n"
            << std::flush;
  await_end(engine, reloader, signals, log);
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
