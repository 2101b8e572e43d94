#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <segue/detail/cpu.hpp>

/// The sizes of pooled blocks. Up to 2 KiB every number of cache lines has a class, so that
/// prefetchers find no gaps between messages. Above that there are four to each doubling.
namespace segue::size_classes {

inline constexpr std::size_t exact = 32;
inline constexpr std::size_t count = 52;

inline constexpr std::array<std::uint32_t, count> bytes = [] {
  std::array<std::uint32_t, count> sizes{};
  std::size_t lines = 0;
  for (std::uint32_t& size : sizes) {
    lines += lines < exact ? 1 : std::bit_floor(lines) / 4;
    size = static_cast<std::uint32_t>(lines * detail::cache_line);
  }
  return sizes;
}();

inline constexpr std::size_t largest = bytes.back();

/// The smallest class that holds `size`, which is from 1 to `largest`.
constexpr std::size_t of(std::size_t size) noexcept {
  const std::size_t last_line = (size - 1) / detail::cache_line;
  if (last_line < exact) return last_line;
  const auto doublings = static_cast<std::size_t>(std::bit_width(last_line / (2 * exact)));
  return exact + (4 * doublings) + ((last_line >> doublings) / (exact / 4)) - 4;
}

}  // namespace segue::size_classes
