#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

/// Plain values, which any threads may read while none changes them.
namespace segue {

/// How messages are marked off in a stream of bytes.
struct Framing {
  enum class Kind : std::uint8_t { delimited, line, length_prefix };

  Kind kind = Kind::delimited;
  std::string start = "\x0B";
  std::string end = "\x1C\r";
  std::size_t length_bytes = 4;
  std::endian byte_order = std::endian::big;

  /// HL7's minimal lower layer protocol, release 1.
  static Framing mllp() { return {}; }

  /// Each message ends in LF. On reading, a CR before that and empty lines are left out.
  static Framing line() { return {.kind = Kind::line, .start = "", .end = "\n"}; }

  /// Each message follows its length, an unsigned integer of 1, 2 or 4 bytes.
  static Framing length_prefix(std::size_t bytes = 4, std::endian order = std::endian::big) {
    return {.kind = Kind::length_prefix,
            .start = "",
            .end = "",
            .length_bytes = bytes,
            .byte_order = order};
  }

  /// Each message lies between these. `start` may be empty.
  static Framing custom(std::string start, std::string end) {
    return {.start = std::move(start), .end = std::move(end)};
  }

  bool operator==(const Framing&) const = default;
};

}  // namespace segue
