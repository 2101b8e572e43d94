#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// The forms of text that a configuration holds.
namespace segue::config {

/// A number and a unit: `ns`, `us`, `ms`, `s`, `m`, `h` or `d`.
std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text);

/// A number and a unit: `B`, `kB`, `MB`, `GB`, `KiB`, `MiB` or `GiB`.
std::optional<std::size_t> parse_size(std::string_view text);

/// Replaces `${NAME}` from the environment, and `$${` with `${`. Throws `std::invalid_argument`.
std::string expand_environment(std::string_view text);

}  // namespace segue::config
