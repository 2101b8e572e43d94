#include "kernel/runtime/doorbell.hpp"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "kernel/runtime/gauges.hpp"
#include "kernel/runtime/timespec.hpp"

namespace segue {

Doorbell::~Doorbell() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Doorbell::enable_remote_fences() noexcept {
  static const bool enabled =
      syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
  return enabled;
}

void Doorbell::heavy_fence() const noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!remote_fences_) return;
  count_system_call();
  syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
}

void Doorbell::announce(Ringers ringers, Bed bed) noexcept {
  asleep_.store(bed, std::memory_order_release);  // Shows the descriptor to the exchange in wake().
  if (ringers == Ringers::unfenced) {
    heavy_fence();  // Pairs with the light fence in ring_unfenced().
  } else {
    std::atomic_thread_fence(std::memory_order_seq_cst);  // Pairs with the fence in ring().
  }
}

void Doorbell::block(std::chrono::nanoseconds timeout) noexcept {
  const auto relative = to_timespec<timespec>(timeout);
  syscall(SYS_futex, &asleep_, FUTEX_WAIT_PRIVATE, Bed::futex, &relative);
}

void Doorbell::wake() noexcept {
  const Bed bed =
      asleep_.exchange(Bed::none, std::memory_order_acquire);  // None if another ringer was first.
  if (bed != Bed::none) count_system_call();
  if (bed == Bed::descriptor) eventfd_write(descriptor_, 1);
  if (bed == Bed::futex) syscall(SYS_futex, &asleep_, FUTEX_WAKE_PRIVATE, 1);
}

int Doorbell::open_descriptor() {
  if (descriptor_ < 0) descriptor_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  return descriptor_;
}

}  // namespace segue
