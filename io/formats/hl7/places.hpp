#pragma once

#include <segue/hl7_document.hpp>

#include "io/formats/hl7/segments.hpp"

namespace segue::hl7 {

inline constexpr std::uint32_t charset_field = 18;

/// MSH-1 and MSH-2 are never split or unescaped.
inline bool names_delimiters(const Path& path) noexcept {
  return is_header(path.segment) && (path.field == 1 || path.field == 2);
}

/// The field separators that stand before a field.
inline std::size_t separators_before(const Path& path) noexcept {
  return path.field - (is_header(path.segment) ? 1 : 0);
}

/// Calls `visit(line, path)` for each segment that is there, with no `[*]` left in the path. It
/// may change any but the number of segments and repetitions.
template <class Visit>
void Document::for_each_place(const Path& path, Visit visit) {
  const bool is_every = path.occurrence == Path::every;
  Path one = path;
  for (std::size_t occurrence = is_every ? 1 : path.occurrence;; ++occurrence) {
    const std::size_t line = find(path.segment, occurrence);
    if (line == none) return;
    if (path.repetition == Path::every) {
      const std::size_t count = repetitions(line, path);
      for (one.repetition = 1; one.repetition <= count; ++one.repetition) visit(line, one);
    } else {
      visit(line, one);
    }
    if (!is_every) return;
  }
}

}  // namespace segue::hl7
