// The way to the usual value, with no loop over bytes: its segment is plain, and it has no escape
// and lies near the start of its field.

#include <bit>
#include <span>

#include <segue/hl7_document.hpp>

#include "io/formats/hl7/wide.hpp"

namespace segue::hl7 {

#if defined(__x86_64__)

struct Shortcut {
  static constexpr std::string_view missing = "";

  [[SEGUE_WIDE]] static std::uint64_t first_bits(std::ptrdiff_t count,
                                                 std::ptrdiff_t most) noexcept {
    return _bzhi_u64(~std::uint64_t{0}, static_cast<unsigned>(std::min(count, most)));
  }

  /// Narrows a run of bits to one of the parts that `delimiters` divide it into, counted from 1.
  [[SEGUE_WIDE]] static std::uint64_t narrow(std::uint64_t range, std::uint64_t delimiters,
                                             std::uint32_t part) noexcept {
    if (part > 1) range &= -(_pdep_u64(std::uint64_t{1} << (part - 2), delimiters & range) << 1U);
    delimiters &= range;
    return range & (delimiters - 1) & ~delimiters;
  }

  /// `at` is the start of the field. Most values lie in its first half window.
  template <Edge edge, std::ptrdiff_t bytes>
  [[SEGUE_WIDE, gnu::always_inline]] static std::string_view in_field(Document& document,
                                                                      const Path& path,
                                                                      const char* at,
                                                                      const char* end) {
    const Delimiters& signs = document.delimiters_;
    const Window<edge, bytes> window(at, document.body_.end());
    const std::uint64_t field = narrow(first_bits(end - at, bytes), window.find(signs.field), 1);
    const std::uint64_t components = window.find(signs.component);
    const std::uint64_t subcomponents = window.find(signs.subcomponent);
    std::uint64_t range = narrow(field, window.find(signs.repetition), path.repetition);
    if (path.component != 0) range = narrow(range, components, path.component);
    if (path.subcomponent != 0) range = narrow(range, subcomponents, path.subcomponent);

    const std::uint64_t last = range & ~(range >> 1U);
    if ((window.find(signs.escape) & range) != 0 || (last & (components | subcomponents)) != 0) {
      [[unlikely]] { return document.get_slowly(path); }
    }
    if ((range != 0 ? range : field) >> (bytes - 1) != 0) [[unlikely]] {  // It may go on.
      if constexpr (bytes == window_bytes) {
        return document.get_slowly(path);
      } else {
        return in_longer_field(document, path, at, end);
      }
    }
    return {at + (std::countr_zero(range) % window_bytes),
            static_cast<std::size_t>(std::popcount(range))};
  }

  [[SEGUE_WIDE, gnu::noinline]] static std::string_view in_longer_field(Document& document,
                                                                        const Path& path,
                                                                        const char* at,
                                                                        const char* end) {
    return in_field<Edge::near, window_bytes>(document, path, at, end);
  }

  template <Edge edge>
  [[SEGUE_WIDE, gnu::noinline]] static std::string_view in_segment(Document& document,
                                                                   const Path& path, const char* at,
                                                                   const char* end) {
    for (std::size_t skipped = path.shortcut; at < end; at += window_bytes) {
      const std::uint64_t separators =
          Window<edge>(at, document.body_.end()).find(document.delimiters_.field);
      const auto count = static_cast<std::size_t>(std::popcount(separators));
      if (count >= skipped) {
        at += std::countr_zero(_pdep_u64(std::uint64_t{1} << (skipped - 1), separators)) + 1;
        return at < end ? in_field<edge, window_bytes / 2>(document, path, at, end) : missing;
      }
      skipped -= count;
    }
    return missing;
  }

  static std::string_view in_line(Document& document, const Path& path,
                                  const Document::Line& line) {
    if (!line.is_plain) [[unlikely]] {
      return document.get_slowly(path);
    }
    const char* end = line.begin + line.size;
    return document.body_.end() - end >= window_bytes
               ? in_segment<Edge::far>(document, path, line.begin, end)
               : in_segment<Edge::near>(document, path, line.begin, end);
  }

  [[gnu::noinline]] static std::string_view in_later_line(Document& document, const Path& path) {
    const std::size_t line = document.find(path.segment, path.occurrence);
    return line != Document::none ? in_line(document, path, document.lines_[line]) : missing;
  }

  static std::string_view get(Document& document, const Path& path) {
    if (path.occurrence > Document::near_occurrences) return in_later_line(document, path);
    auto left = static_cast<std::int32_t>(path.occurrence);
    for (const Document::Line& line : std::span(document.lines_.data(), document.known_lines_)) {
      if (line.name == path.segment && --left <= 0) return in_line(document, path, line);
    }
    return in_later_line(document, path);
  }
};

#endif

std::string_view Document::get(const Path& path) {
#if defined(__x86_64__)
  if (is_wide_ && path.shortcut != 0) [[likely]] {
    return Shortcut::get(*this, path);
  }
#endif
  return get_slowly(path);
}

}  // namespace segue::hl7
