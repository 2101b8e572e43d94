#pragma once

#include <chrono>
#include <cstddef>

namespace segue {

/// What a worker needs of whatever does its I/O. It is made, used and destroyed by the worker.
class IoLoop {
 public:
  virtual ~IoLoop() = default;

  /// Handles what has completed, without waiting. Returns how much that was.
  virtual std::size_t reap() = 0;

  /// Hands the operating system what this poll has asked for. Returns how much that was.
  virtual std::size_t submit() = 0;

  /// Blocks until there is something to reap, the worker's doorbell rings or `timeout` passes.
  virtual void wait(std::chrono::nanoseconds timeout) = 0;
};

}  // namespace segue
