#include "io/framing/find_either.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace segue::io {
namespace {

std::size_t find_plainly(std::string_view bytes, std::size_t from, char one, char other) noexcept {
  // In pieces, so that a stream full of one byte is not searched to its end for the other each
  // time.
  constexpr std::size_t piece_size = 1024;
  for (; from < bytes.size(); from += piece_size) {
    const std::string_view piece = bytes.substr(from, piece_size);
    const std::size_t first = piece.find(one);
    const std::size_t found = std::min(first, piece.substr(0, first).find(other));
    if (found != std::string_view::npos) return from + found;
  }
  return bytes.size();
}

#if defined(__x86_64__)

constexpr std::size_t step = 2 * sizeof(__m256i);

[[gnu::target("avx2")]] std::uint64_t matches(const char* bytes, __m256i one,
                                              __m256i other) noexcept {
  const __m256i chunk = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(
      _mm256_or_si256(_mm256_cmpeq_epi8(chunk, one), _mm256_cmpeq_epi8(chunk, other))));
}

/// Requires at least `step` bytes in all. The last step overlaps the one before it.
[[gnu::target("avx2")]] std::size_t find_widely(std::string_view bytes, std::size_t from, char one,
                                                char other) noexcept {
  const __m256i ones = _mm256_set1_epi8(one);
  const __m256i others = _mm256_set1_epi8(other);
  for (; from < bytes.size(); from += step) {
    const std::size_t at = std::min(from, bytes.size() - step);
    const std::uint64_t found = (matches(&bytes[at], ones, others) |
                                 (matches(&bytes[at + (step / 2)], ones, others) << 32U)) >>
                                (from - at);
    if (found != 0) return from + static_cast<std::size_t>(std::countr_zero(found));
  }
  return bytes.size();
}

#endif

}  // namespace

std::size_t find_either(std::string_view bytes, std::size_t from, char one, char other) noexcept {
#if defined(__x86_64__)
  if (bytes.size() >= step && __builtin_cpu_supports("avx2")) {
    return find_widely(bytes, from, one, other);
  }
#endif
  return find_plainly(bytes, from, one, other);
}

}  // namespace segue::io
