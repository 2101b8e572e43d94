#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include <segue/text.hpp>

/// The encoding of RFC 3986, in which any bytes can stand in a URL or a header.
namespace segue::io::percent {

inline void encode(std::string& out, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  for (const char byte : bytes) {
    const char letter = text::lower(byte);
    if ((letter >= 'a' && letter <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' ||
        byte == '.' || byte == '_' || byte == '~') {
      out += byte;
    } else {
      const auto value = static_cast<unsigned char>(byte);
      out += {'%', digits[value / 16], digits[value % 16]};
    }
  }
}

/// A `%` that no two digits follow stays as it is.
inline std::string decode(std::string_view encoded) {
  std::string bytes;
  for (std::size_t at = 0; at < encoded.size(); ++at) {
    auto value = static_cast<unsigned char>(encoded[at]);
    if (unsigned char meant = 0; value == '%' && at + 2 < encoded.size()) {
      const std::string_view digits = encoded.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), meant, 16).ptr == digits.end()) {
        value = meant;
        at += 2;
      }
    }
    bytes += static_cast<char>(value);
  }
  return bytes;
}

}  // namespace segue::io::percent
