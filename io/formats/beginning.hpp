#pragma once

#include <algorithm>
#include <string_view>

/// What the first few bytes of a body tell.
namespace segue::io {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline std::string_view without_mark(std::string_view body) noexcept {
  return body.substr(body.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// Without a byte order mark, and the white space after it.
inline std::string_view from_content(std::string_view body) noexcept {
  body = without_mark(body);
  const auto is_blank = [](char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
  };
  return {std::ranges::find_if_not(body, is_blank), body.end()};
}

inline bool is_utf16(std::string_view body) noexcept {
  return body.starts_with("\xFF\xFE") || body.starts_with("\xFE\xFF");
}

inline bool begins_as_json(std::string_view body) noexcept {
  return from_content(body).starts_with('{') || from_content(body).starts_with('[');
}

inline bool begins_as_xml(std::string_view body) noexcept {
  return is_utf16(body) ? body.substr(2, 2).contains('<') : from_content(body).starts_with('<');
}

}  // namespace segue::io
