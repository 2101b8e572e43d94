#pragma once

#include <atomic>
#include <cstdint>

namespace segue::perf {

/// A number that one thread writes and any thread reads. With a single writer no locked
/// instruction is needed, so counting costs what it would on a plain integer.
class Counter {
 public:
  Counter() = default;
  Counter(const Counter& other) noexcept : value_(other.value()) {}
  Counter& operator=(const Counter&) = delete;
  ~Counter() = default;

  void add(std::uint64_t amount = 1) noexcept { set(value() + amount); }
  void subtract(std::uint64_t amount = 1) noexcept { set(value() - amount); }
  void set(std::uint64_t value) noexcept { value_.store(value, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t value() const noexcept {
    return value_.load(std::memory_order_relaxed);
  }

 private:
  std::atomic<std::uint64_t> value_{0};
};

}  // namespace segue::perf
