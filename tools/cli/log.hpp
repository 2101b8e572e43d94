#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <segue/status.hpp>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace segue::cli {

/// Writes events to standard error, one line each. A component that has too much to say is only
/// counted for the rest of the second, so that no peer can flood the log.
class Log {
 public:
  Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  void write(const Event& event);

  /// Owns up to the lines that were left out in seconds that have passed.
  void catch_up();

 private:
  struct Allowance {
    std::chrono::steady_clock::time_point renewal;
    std::size_t used = 0;
  };
  void settle(const std::string& component, Allowance& allowance);

  std::mutex mutex_;
  std::shared_ptr<spdlog::logger> logger_;
  std::map<std::string, Allowance> allowances_;
};

}  // namespace segue::cli
