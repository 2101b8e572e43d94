#include "tools/cli/services.hpp"

#include <unistd.h>

#include <array>
#include <climits>

#include <segue/text.hpp>

namespace segue::cli {
namespace {

/// With very many routes, a look takes long enough to be worth a longer rest.
constexpr int rest_per_look = 500;
constexpr std::chrono::seconds longest_rest{10};

std::string first_line_of(const std::exception& error) {
  const auto* setup = dynamic_cast<const SetupError*>(&error);
  if (setup == nullptr || setup->problems().size() == 1) return error.what();
  return text::join(to_string(setup->problems()[0]), " (segue check lists all ",
                    setup->problems().size(), " problems)");
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

}  // namespace

Services::Services(std::string file, config::Configuration& configuration, Engine& engine, Log& log)
    : file_(std::move(file)),
      engine_table_(configuration.engine_table),
      admin_table_(configuration.admin_table),
      engine_(engine),
      log_(log),
      audit_(configuration.data_dir, std::bind_front(&Services::warn, this)),
      service_{engine,
               open_index(configuration),
               board_,
               census_,
               audit_,
               std::bind_front(&Services::profiles, this),
               std::bind_front(&Services::reload, this)} {
  const std::scoped_lock turn(reload_mutex_);
  adopt(configuration);
  open_doors(configuration);
}

const history::Index* Services::open_index(const config::Configuration& configuration) {
  if (!configuration.has_search_index) return nullptr;
  return &index_.emplace(configuration.data_dir,
                         history::Options{.may_grow = [this] { return has_room_.load(); },
                                          .on_event = std::bind_front(&Log::write, &log_)});
}

void Services::open_doors(const config::Configuration& configuration) {
  try {
    control_.emplace(configuration.data_dir, service_);
  } catch (const std::exception& error) {
    warn(text::join("commands cannot reach this engine, as it has no control socket: ",
                    error.what()));
  }
  if (!configuration.console) return;
  try {
    console_.emplace(*configuration.console, configuration.data_dir, service_);
    log_.write({.text = "the console is at " + console_->url()});
    if (!console_->has_users())
      warn("nobody can log in to the console until segue user add makes a user");
  } catch (const std::exception& error) {
    log_.write(
        {.severity = Severity::error,
         .text = text::join("there is no console at ", configuration.console->address.to_string(),
                            ": ", error.what())});
  }
}

void Services::adopt(config::Configuration& configuration) {
  webhook_.aim(configuration.webhook);
  if (configuration.console)
    configuration.profiles.console_certificate_expiry = configuration.console->expiry;
  const std::scoped_lock lock(profiles_mutex_);
  profiles_ = std::make_shared<config::Profiles>(std::move(configuration.profiles));
}

std::shared_ptr<const config::Profiles> Services::profiles() {
  const std::scoped_lock lock(profiles_mutex_);
  return profiles_;
}

std::vector<Problem> Services::apply(config::Configuration configuration) {
  if (!configuration.problems.empty() || !configuration.resource_problems.empty()) {
    throw SetupError(all_problems(configuration));
  }
  std::vector<Problem> warnings = all_warnings(configuration);
  const auto postpone = [&](const char* table) {
    warnings.push_back(
        {.cause = text::join("the changes to ", table, " take effect at the next start"),
         .file = file_});
  };
  if (configuration.engine_table != engine_table_) postpone("[engine]");
  if (configuration.admin_table != admin_table_) {
    postpone("[admin]");
  } else if (console_) {
    console_->renew_certificate();
  }
  engine_.reload(std::move(configuration.topology));
  census_.start_afresh();
  adopt(configuration);
  return warnings;
}

std::vector<Problem> Services::reload() {
  const std::scoped_lock turn(reload_mutex_);
  try {
    std::vector<Problem> warnings = apply(config::load(file_));
    for (const Problem& each : warnings) warn(to_string(each));
    log_.write({.text = "reloaded " + file_});
    return warnings;
  } catch (const std::exception& error) {
    log_.write(
        {.severity = Severity::error, .text = "nothing was reloaded: " + first_line_of(error)});
    throw;
  }
}

void Services::reload_on_signal() {
  unsigned status = 200;
  try {
    reload();
  } catch (const std::exception&) {
    status = 422;
  }
  audit_.record(admin::Audit::change, admin::Caller::owner("SIGHUP"), "reload",
                {{"status", status}});
}

void Services::keep_watch() {
  using std::chrono::steady_clock;
  const steady_clock::time_point start = steady_clock::now();
  if (start < next_watch_) return;
  const Status status = engine_.status();
  next_watch_ = start + std::min<steady_clock::duration>(
                            (steady_clock::now() - start) * rest_per_look, longest_rest);
  has_room_ = !status.store || status.store->state == StoreState::working;

  const WallTime now = std::chrono::system_clock::now();
  const auto findings = watch_.findings(status, *profiles(), *census_.tally(status), now);
  for (const notify::Notification& change : board_.settle(findings, now)) {
    log_.write({.severity = change.cleared ? Severity::info : Severity::warning,
                .text = text::join("notification ",
                                   change.cleared ? "cleared: " : "raised: ", change.component,
                                   change.component.empty() ? "" : " ", change.text)});
    admin::Json posted{{"event", change.cleared ? "cleared" : "raised"}, {"host", host_name()}};
    posted.update(admin::to_json(change));
    webhook_.post(admin::to_line(posted));
  }
}

}  // namespace segue::cli
