#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include <segue/detail/cpu.hpp>

namespace segue {

/// Lets one thread sleep until others have work for it, without losing a wake-up.
///
///     sleeper: announce; fence; look for work; block
///     ringer:  publish work; fence; look for the announcement; wake
///
/// Each side stores and then loads, which acquire and release do not order. With both fences, at
/// least one side sees the other's store.
class alignas(detail::thread_gap) Doorbell {
 public:
  enum class Ringers : std::uint8_t { fenced, unfenced };
  // NOLINTNEXTLINE(performance-enum-size): a futex has 32 bits
  enum class Bed : std::uint32_t { none, futex, descriptor };

  Doorbell() = default;
  Doorbell(const Doorbell&) = delete;
  Doorbell& operator=(const Doorbell&) = delete;
  ~Doorbell();

  void ring() noexcept {
    std::atomic_thread_fence(std::memory_order_seq_cst);  // Pairs with the fence in announce().
    wake_if_asleep();
  }

  /// For those who ring once a message, where a fence would stall on every line just written. The
  /// sleeper must announce with `Ringers::unfenced`, and then runs this side's fence for it.
  void ring_unfenced() noexcept {
    light_fence();
    wake_if_asleep();
  }

  /// Acts as a full fence towards any thread that calls heavy_fence().
  void light_fence() const noexcept {
    if (remote_fences_) [[likely]] {
      std::atomic_signal_fence(std::memory_order_seq_cst);
    } else {
      std::atomic_thread_fence(std::memory_order_seq_cst);
    }
  }

  /// Makes every running thread of the process execute a fence.
  void heavy_fence() const noexcept;

  // The sleeper's side: announce(), look for work, then block() if there is none, and retract().
  void announce(Ringers ringers, Bed bed = Bed::futex) noexcept;
  void block(std::chrono::nanoseconds timeout) noexcept;
  [[nodiscard]] bool has_rung() const noexcept {
    return asleep_.load(std::memory_order_relaxed) == Bed::none;
  }
  void retract() noexcept { asleep_.store(Bed::none, std::memory_order_relaxed); }

  /// The eventfd that wakes a sleeper who also waits for I/O, and so cannot use `block`. Watch it
  /// edge-triggered: it is never read.
  int open_descriptor();

 private:
  static bool enable_remote_fences() noexcept;
  void wake_if_asleep() noexcept {
    if (asleep_.load(std::memory_order_relaxed) != Bed::none) [[unlikely]] {
      wake();
    }
  }
  void wake() noexcept;

  std::atomic<Bed> asleep_{Bed::none};
  int descriptor_ = -1;
  const bool remote_fences_ = enable_remote_fences();
};

}  // namespace segue
