#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tools/admin/audit.hpp"
#include "tools/admin/control_socket.hpp"
#include "tools/admin/front_door.hpp"
#include "tools/cli/log.hpp"
#include "tools/config/configuration.hpp"
#include "tools/notify/watch.hpp"
#include "tools/notify/webhook.hpp"

namespace segue::cli {

/// All that the program runs beside its engine. What cannot be started is logged and done without,
/// since messages matter more.
class Services {
 public:
  Services(std::string file, config::Configuration& configuration, Engine& engine, Log& log);

  /// Applies the file as it is now, and logs what came of that. Any thread may call.
  std::vector<Problem> reload();
  void reload_on_signal();

  /// Raises and clears notifications. For one thread, about once a second.
  void keep_watch();

 private:
  [[nodiscard]] const history::Index* open_index(const config::Configuration& configuration);
  void open_doors(const config::Configuration& configuration);
  [[nodiscard]] std::vector<Problem> apply(config::Configuration configuration);
  [[nodiscard]] std::shared_ptr<const config::Profiles> profiles();
  void adopt(config::Configuration& configuration);
  void warn(const std::string& text) { log_.write({.severity = Severity::warning, .text = text}); }

  const std::string file_;
  const std::string engine_table_;
  const std::string admin_table_;
  Engine& engine_;
  Log& log_;
  std::mutex reload_mutex_;  // Or an older reading could be applied last.
  std::mutex profiles_mutex_;
  std::shared_ptr<const config::Profiles> profiles_;

  notify::Board board_;
  notify::Census census_{engine_};
  notify::Watch watch_;
  std::chrono::steady_clock::time_point next_watch_;
  notify::Webhook webhook_{std::bind_front(&Services::warn, this)};
  std::atomic<bool> has_room_ = true;
  std::optional<history::Index> index_;
  admin::AuditLog audit_;
  const admin::Service service_;

  // A reload through the socket uses the console, so that must outlast it.
  std::optional<admin::FrontDoor> console_;
  std::optional<admin::ControlServer> control_;
};

}  // namespace segue::cli
