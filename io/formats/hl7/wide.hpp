#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>

/// Code that may run only if `can_go_wide`.
#define SEGUE_WIDE gnu::target("avx2,bmi,bmi2,popcnt")
#endif

/// Looking at 64 bytes at once.
namespace segue::hl7 {

inline constexpr std::ptrdiff_t window_bytes = 64;

#if defined(__x86_64__)

inline bool can_go_wide() noexcept {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/// The bytes from `at` on, each as one bit of a result. Near `end`, the load begins earlier, so
/// there must be a whole window's worth before that.
class Window {
 public:
  [[SEGUE_WIDE]] Window(const char* at, const char* end) noexcept
      : overlap_(static_cast<unsigned>(end - at < window_bytes ? window_bytes - (end - at) : 0)),
        low_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at - overlap_))),
        high_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(at - overlap_) + 1)) {}

  [[SEGUE_WIDE, nodiscard]] std::uint64_t find(char byte) const noexcept {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return bits(_mm256_cmpeq_epi8(low_, wanted), _mm256_cmpeq_epi8(high_, wanted));
  }

  /// Also finds control characters, and all that is not ASCII.
  [[SEGUE_WIDE, nodiscard]] std::uint64_t find_unusual_or(char byte) const noexcept {
    const __m256i wanted = _mm256_set1_epi8(byte);
    const __m256i space = _mm256_set1_epi8(' ');
    return bits(_mm256_or_si256(_mm256_cmpgt_epi8(space, low_), _mm256_cmpeq_epi8(low_, wanted)),
                _mm256_or_si256(_mm256_cmpgt_epi8(space, high_), _mm256_cmpeq_epi8(high_, wanted)));
  }

 private:
  [[SEGUE_WIDE, nodiscard]] std::uint64_t bits(__m256i low, __m256i high) const noexcept {
    const auto half = [](int mask) { return std::uint64_t{static_cast<std::uint32_t>(mask)}; };
    return (half(_mm256_movemask_epi8(low)) | (half(_mm256_movemask_epi8(high)) << 32U)) >>
           overlap_;
  }

  unsigned overlap_;
  __m256i low_;
  __m256i high_;
};

#else

inline bool can_go_wide() noexcept { return false; }

#endif

}  // namespace segue::hl7
