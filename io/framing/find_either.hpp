#pragma once

#include <cstddef>
#include <string_view>

namespace segue::io {

/// The place of the first byte from `from` on that is `one` or `other`, or else `bytes.size()`.
std::size_t find_either(std::string_view bytes, std::size_t from, char one, char other) noexcept;

}  // namespace segue::io
