// Opening a document, and finding its segments.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

#include <segue/hl7_document.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/hl7/segments.hpp"
#include "io/formats/hl7/wide.hpp"

namespace segue::hl7 {
namespace {

/// Most routes read only the first few segments, and stopping sooner would cost more than it saves.
constexpr std::ptrdiff_t stretch_bytes = 10 * window_bytes;

constexpr std::size_t most_cursors = 32;

/// Blanks, line ends, the end of a frame, and the byte order mark of a file joined to another.
constexpr std::string_view filler = " \t\r\n\x0B\x1C\x1A\xEF\xBB\xBF";

[[gnu::noinline]] Delimiters read_delimiters(std::string_view header) {
  if (!begins_with_header(header)) {
    throw std::runtime_error("the message does not begin with an MSH, BHS or FHS segment");
  }
  Delimiters found{header[3], '\r', '\r', '\r', '\r', '\r'};
  std::array<bool, 128> is_taken{};
  std::size_t at = 4;
  for (char* each : {&found.component, &found.repetition, &found.escape, &found.subcomponent,
                     &found.truncation}) {
    if (at == header.size() || header[at] == found.field || !can_delimit(header[at]) ||
        std::exchange(is_taken[static_cast<unsigned char>(header[at])], true)) {
      break;
    }
    *each = header[at++];
    // Some senders double the backslash, as their programming language makes them.
    if (each == &found.escape && header.substr(at - 1).starts_with(R"(\\)")) ++at;
  }
  const char next = at < header.size() ? header[at] : '\r';
  if (at == 4 || (next != found.field && next != '\r' && next != '\n')) {
    throw std::runtime_error("MSH-2 must be up to five different signs, such as ^~\\&");
  }
  return found;
}

}  // namespace

/// One search finds both the line ends and what makes a line other than plain.
struct Indexer {
  using Line = Document::Line;

  /// The end of the header decides: after a CR alone, an LF in a field is data.
  static bool ends_lines_with_lf(const Document& document, const Line* next) noexcept {
    const Line& header = document.lines_[0];
    if (next == &header) return true;
    const std::string_view after(header.begin + header.size, document.body_.end());
    return after.starts_with('\n') || after.starts_with("\r\n");
  }

  /// Returns where the next goes.
  [[gnu::noinline]] static Line* add_any(Line* line, std::string_view text, char separator,
                                         bool is_plain) noexcept {
    text.remove_prefix(std::min(text.find_first_not_of(filler), text.size()));
    const bool has_name = text.size() == 3 || (text.size() > 3 && text[3] == separator);
    *line = {text.begin(), static_cast<std::uint32_t>(text.size()), has_name ? code_of(text) : 0,
             is_plain};
    return text.empty() ? line : line + 1;
  }

  /// Returns the first free one, with room for all that can end in one stretch.
  static Line* make_room(Document& document) {
    const std::size_t needed = document.known_lines_ + (stretch_bytes / 2) + 2;
    if (document.lines_.size() < needed) [[unlikely]] {
      grow(document, needed);
    }
    return &document.lines_[document.known_lines_];
  }
  [[gnu::noinline]] static void grow(Document& document, std::size_t size) {
    document.lines_.resize(size + document.known_lines_);
  }

  /// What ends the file is not part of the last field.
  [[gnu::noinline]] static void finish(Document& document) {
    std::string_view text(document.line_begin_, document.body_.end());
    text = text.substr(0, text.find_last_not_of("\n\x1A") + 1);
    Line* line = make_room(document);
    if (add_any(line, text, document.delimiters_.field, document.is_plain_) != line) {
      ++document.known_lines_;
    }
    document.line_begin_ = document.searched_ = document.body_.end();
  }

  /// Looks at the windows that begin before `stop`.
  template <class Window>
  static void scan(Document& document, const char* stop) {
    Line* line = make_room(document);
    const char* begin = document.line_begin_;
    const char* at = document.searched_;
    const char separator = document.delimiters_.field;
    bool is_plain = document.is_plain_;
    for (; at < stop; at += window_bytes) {
      for (std::uint64_t found = Window(at, document.body_.end()).find_unprintable(); found != 0;
           found &= found - 1) {
        const char* end = at + std::countr_zero(found);
        if (*end != '\r' && (*end != '\n' || !ends_lines_with_lf(document, line))) [[unlikely]] {
          is_plain = false;
          continue;
        }
        if (end - begin > 3 && begin[3] == separator && is_plain) [[likely]] {
          static_assert(std::endian::native == std::endian::little);
          std::uint32_t start = 0;
          std::memcpy(&start, begin, sizeof start);
          *line++ = {begin, static_cast<std::uint32_t>(end - begin), start & 0xFFFFFFU, true};
        } else {
          if (end != begin) line = add_any(line, {begin, end}, separator, is_plain);
          is_plain = true;
        }
        begin = end + 1;
      }
    }
    document.known_lines_ = static_cast<std::size_t>(line - document.lines_.data());
    document.line_begin_ = begin;
    document.searched_ = std::min(at, document.body_.end());
    document.is_plain_ = is_plain;
  }

#if defined(__x86_64__)
  template <Edge edge>
  [[SEGUE_WIDE, gnu::flatten]] static void scan_widely(Document& document, const char* stop) {
    scan<Window<edge>>(document, stop);
  }
#endif

  [[gnu::noinline]] static void scan_plainly(Document& document, const char* stop) {
    scan<PlainWindow>(document, stop);
  }

  /// Goes on for one stretch. Returns false if there was nothing left.
  static bool go_on(Document& document) {
    const std::ptrdiff_t left = document.body_.end() - document.searched_;
    const char* stop = document.searched_ + std::min(left, stretch_bytes);
    if (left == 0) {
      if (document.line_begin_ == document.body_.end()) return false;
      finish(document);
#if defined(__x86_64__)
    } else if (document.is_wide_) {
      left >= stretch_bytes ? scan_widely<Edge::far>(document, stop)
                            : scan_widely<Edge::near>(document, stop);
#endif
    } else {
      scan_plainly(document, stop);
    }
    return true;
  }
};

void Document::forget_places() noexcept { spot_.line = charset_header_ = unmasked_line_ = none; }

void Document::open(std::string_view body, std::string_view charset) {
  const bool is_usual = body.starts_with("MSH|^~\\&|");
  const std::string_view content = is_usual ? body : io::from_content(body);
  delimiters_ = is_usual ? Delimiters() : read_delimiters(content);
  body_ = body;
  assumed_charset_ = charset;
  is_wide_ = std::ssize(body) >= window_bytes && can_go_wide();
  known_lines_ = 0;
  line_begin_ = searched_ = content.begin();
  is_plain_ = true;
  cursors_.clear();
  edits_.clear();
  forget_places();
  Indexer::go_on(*this);
}

std::size_t Document::segments() {
  while (Indexer::go_on(*this)) {
  }
  return known_lines_;
}

std::size_t Document::advance(Cursor& cursor, std::size_t occurrence) {
  while (cursor.before >= occurrence) {
    if (lines_[--cursor.line].name == cursor.name) --cursor.before;
  }
  do {  // NOLINT(cppcoreguidelines-avoid-do-while): what is known is searched first
    for (; cursor.line < known_lines_; ++cursor.line) {
      if (lines_[cursor.line].name != cursor.name) continue;
      if (cursor.before + 1 == occurrence) return cursor.line;
      ++cursor.before;
    }
  } while (Indexer::go_on(*this));
  return none;
}

std::size_t Document::find(std::uint32_t name, std::size_t occurrence) {
  if (occurrence > near_occurrences) return advance(cursor_for(name), occurrence);
  Cursor fresh{name};
  return advance(fresh, std::max<std::size_t>(occurrence, 1));
}

Document::Cursor& Document::cursor_for(std::uint32_t name) {
  const auto found = std::ranges::find(cursors_, name, &Cursor::name);
  if (found != cursors_.end()) return *found;
  if (cursors_.size() == most_cursors) cursors_.clear();
  return cursors_.emplace_back(Cursor{name});
}

std::size_t Document::occurrences(std::uint32_t name) {
  Cursor& cursor = cursor_for(name);
  if (cursor.total == none) {
    const std::size_t all = segments();
    cursor.total = static_cast<std::size_t>(
        std::ranges::count(std::span(lines_).first(all), name, &Line::name));
  }
  return cursor.total;
}

}  // namespace segue::hl7
