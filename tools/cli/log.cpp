#include "tools/cli/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>

#include <segue/text.hpp>

namespace segue::cli {
namespace {

using std::chrono::steady_clock;

constexpr std::size_t lines_per_second = 20;

}  // namespace

Log::Log()
    : logger_(std::make_shared<spdlog::logger>(
          "segue", std::make_shared<spdlog::sinks::stderr_color_sink_st>())) {
  logger_->set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%-7l%$ %v");
}

Log::~Log() {
  for (auto& [component, allowance] : allowances_) settle(component, allowance);
}

void Log::write(const Event& event) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const std::scoped_lock lock(mutex_);
  // That a component has stopped is said once, and must not be lost among its other lines.
  const bool can_repeat =
      event.severity != Severity::error || event.failed_message != 0 || event.is_scripted;
  if (!event.component.empty() && can_repeat) {
    Allowance& allowance = allowances_[event.component];
    if (steady_clock::now() >= allowance.renewal) settle(event.component, allowance);
    if (++allowance.used > lines_per_second) return;
  }
  const std::string line =
      event.component.empty() ? event.text : event.component + ": " + event.text;
  logger_->log(levels[static_cast<std::size_t>(event.severity)], "{}", text::printable(line));
}

void Log::catch_up() {
  const std::scoped_lock lock(mutex_);
  for (auto& [component, allowance] : allowances_) {
    if (allowance.used > lines_per_second && steady_clock::now() >= allowance.renewal) {
      settle(component, allowance);
    }
  }
}

void Log::settle(const std::string& component, Allowance& allowance) {
  if (allowance.used > lines_per_second) {
    logger_->warn("{}: {} more lines came within a second and are left out",
                  text::printable(component), allowance.used - lines_per_second);
  }
  allowance = {.renewal = steady_clock::now() + std::chrono::seconds(1)};
}

}  // namespace segue::cli
