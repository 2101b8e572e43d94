#pragma once

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <optional>

namespace segue::cli {

/// Takes over the terminal, and leaves it as it was.
class Terminal {
 public:
  Terminal() {
    if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) {
      former_ = modes;
      modes.c_lflag &= ~tcflag_t{ICANON | ECHO};
      modes.c_cc[VSUSP] = modes.c_cc[VQUIT] = _POSIX_VDISABLE;  // They would leave it like this.
      tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    std::cout << "\x1B[?1049h\x1B[?25l\x1B[?7l" << std::flush;  // Own screen, no cursor or wrap.
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    std::cout << "\x1B[?7h\x1B[?25h\x1B[?1049l" << std::flush;
    if (former_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &*former_);
  }

  static winsize size() noexcept {
    winsize size{};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_row > 0 && size.ws_col > 0 ? size : winsize{24, 80, 0, 0};
  }

  /// One that is pressed in that time, or else zero.
  [[nodiscard]] char await_key(std::chrono::milliseconds timeout) const noexcept {
    pollfd keyboard{.fd = former_ ? STDIN_FILENO : -1, .events = POLLIN, .revents = 0};
    char key = 0;
    if (poll(&keyboard, 1, static_cast<int>(timeout.count())) <= 0) return key;
    return read(STDIN_FILENO, &key, 1) == 1 ? key : 'q';
  }

 private:
  std::optional<termios> former_;
};

}  // namespace segue::cli
