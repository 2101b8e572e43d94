#pragma once

#include <csignal>
#include <ctime>
#include <initializer_list>

namespace segue::cli {

/// Holds back the signals that ask the program to end, so that it can ask for them in turn. Threads
/// inherit that, so make it before any engine.
class StopSignals {
 public:
  StopSignals() noexcept {
    sigemptyset(&signals_);
    for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals_, signal);
    struct sigaction hang_up{};
    sigaction(SIGHUP, nullptr, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // As it is under nohup.
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  /// Whether one has come, or does within `seconds`.
  [[nodiscard]] bool wait(std::time_t seconds) const noexcept {
    const timespec timeout{.tv_sec = seconds, .tv_nsec = 0};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace segue::cli
