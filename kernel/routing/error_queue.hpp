#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include <segue/status.hpp>

namespace segue {

/// Messages that could not go on. Failing is off the steady path, so a lock serves.
class ErrorQueue {
 public:
  explicit ErrorQueue(std::size_t capacity_bytes) noexcept : capacity_bytes_(capacity_bytes) {}

  /// Always takes the message. Returns whether there is room for more.
  bool add(FailedMessage failed);

  [[nodiscard]] std::vector<FailedMessage> copy() const;
  [[nodiscard]] std::vector<FailedMessage> take();
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool is_under_half_full_with(std::size_t more_bytes) const;

 private:
  const std::size_t capacity_bytes_;
  mutable std::mutex mutex_;
  std::vector<FailedMessage> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace segue
