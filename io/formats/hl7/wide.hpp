#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#if defined(__x86_64__)
#include <immintrin.h>

/// Code that may run only if `can_go_wide`.
#define SEGUE_WIDE gnu::target("avx2,bmi,bmi2,popcnt")
#endif

/// Looking at 64 bytes at once.
namespace segue::hl7 {

inline constexpr std::ptrdiff_t window_bytes = 64;

/// As `Window`, for any CPU and any length.
class PlainWindow {
 public:
  PlainWindow(const char* at, const char* end) noexcept
      : bytes_(at, at + std::min(end - at, window_bytes)) {}

  [[nodiscard]] std::uint64_t find_unprintable() const noexcept {
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < bytes_.size(); ++at) {
      found |= (static_cast<signed char>(bytes_[at]) < ' ' ? std::uint64_t{1} : 0) << at;
    }
    return found;
  }

 private:
  std::string_view bytes_;
};

#if defined(__x86_64__)

inline bool can_go_wide() noexcept {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/// Whether a load may reach past the bytes that are wanted.
enum class Edge : bool { far, near };

/// The bytes from `at` on, each as one bit of a result. Near `end`, the load begins earlier, so
/// there must be a whole window's worth before that.
template <Edge edge, std::ptrdiff_t bytes = window_bytes>
class Window {
 public:
  [[SEGUE_WIDE]] Window(const char* at, const char* end) noexcept
      : overlap_(edge == Edge::near ? std::max<std::ptrdiff_t>(bytes - (end - at), 0) : 0),
        low_(load(at - overlap_)),
        high_(load(at - overlap_ + bytes - sizeof(__m256i))) {}

  [[SEGUE_WIDE, nodiscard]] std::uint64_t find(char byte) const noexcept {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return bits(_mm256_cmpeq_epi8(low_, wanted), _mm256_cmpeq_epi8(high_, wanted));
  }

  /// Control characters, and all that is not ASCII.
  [[SEGUE_WIDE, nodiscard]] std::uint64_t find_unprintable() const noexcept {
    const __m256i space = _mm256_set1_epi8(' ');
    return bits(_mm256_cmpgt_epi8(space, low_), _mm256_cmpgt_epi8(space, high_));
  }

 private:
  [[SEGUE_WIDE]] static __m256i load(const char* at) noexcept {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
  }

  [[SEGUE_WIDE, nodiscard]] std::uint64_t bits(__m256i low, __m256i high) const noexcept {
    std::uint64_t all = static_cast<std::uint32_t>(_mm256_movemask_epi8(low));
    if constexpr (bytes == window_bytes)
      all |= static_cast<std::uint64_t>(_mm256_movemask_epi8(high)) << 32U;
    return all >> overlap_;
  }

  std::ptrdiff_t overlap_;
  __m256i low_;
  __m256i high_;
};

#else

inline bool can_go_wide() noexcept { return false; }

#endif

}  // namespace segue::hl7
