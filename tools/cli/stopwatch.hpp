#pragma once

#include <chrono>
#include <cstddef>
#include <iomanip>
#include <string>

#include <segue/text.hpp>

namespace segue::cli {

/// Times a run of messages, from the first to the last.
class Stopwatch {
 public:
  void count() {
    last_ = std::chrono::steady_clock::now();
    if (messages_++ == 0) first_ = last_;
  }

  [[nodiscard]] std::size_t messages() const noexcept { return messages_; }

  /// As ` in 1.25 s (80000 a second)`, or nothing if there were too few to tell.
  [[nodiscard]] std::string rate() const {
    const double seconds = std::chrono::duration<double>(last_ - first_).count();
    if (messages_ < 100 || seconds <= 0) return "";
    return text::join(std::fixed, std::setprecision(2), " in ", seconds, " s (",
                      std::setprecision(0), static_cast<double>(messages_ - 1) / seconds,
                      " a second)");
  }

 private:
  std::size_t messages_ = 0;
  std::chrono::steady_clock::time_point first_;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace segue::cli
