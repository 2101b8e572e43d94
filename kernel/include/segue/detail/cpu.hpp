#pragma once

#include <cstddef>

namespace segue::detail {

inline constexpr std::size_t cache_line = 64;

/// Keeps two threads' fields apart. Prefetchers fetch lines in pairs, so one line is not enough.
inline constexpr std::size_t thread_gap = 2 * cache_line;

template <class T>
void prefetch(const T* address) noexcept {
  __builtin_prefetch(static_cast<const void*>(address));
}

/// Takes the line from its last owner in one trip, where a read and then a write would take two.
template <class T>
void prefetch_to_write(const T* address) noexcept {
#if defined(__x86_64__)
  // Compilers emit this only under -mprfchw, though every x86-64 in use accepts it.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(static_cast<const void*>(address), 1);
#endif
}

inline void spin_hint() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace segue::detail
