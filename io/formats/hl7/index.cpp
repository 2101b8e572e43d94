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

/// Searching from the start is quicker than finding a cursor, up to this occurrence.
constexpr std::size_t near_occurrences = 8;
constexpr std::size_t most_cursors = 32;

/// Blanks, line ends, the end of a frame, and the byte order mark of a file joined to another.
constexpr std::string_view filler = " \t\r\n\x0B\x1C\x1A\xEF\xBB\xBF";

Delimiters read_delimiters(std::string_view header) {
  Delimiters found{header[3], '\r', '\r', '\r', '\r', '\r'};
  std::array<bool, 128> is_taken{};
  std::size_t at = 4;
  for (char* each : {&found.component, &found.repetition, &found.escape, &found.subcomponent,
                     &found.truncation}) {
    if (at == header.size() || header[at] == found.field || !can_delimit(header[at]) ||
        std::exchange(is_taken[static_cast<std::size_t>(header[at])], true)) {
      break;
    }
    *each = header[at++];
  }
  const char next = at < header.size() ? header[at] : '\r';
  if (at == 4 || (next != found.field && next != '\r' && next != '\n')) {
    throw std::runtime_error("MSH-2 must be up to five different signs, such as ^~\\&");
  }
  return found;
}

}  // namespace

/// Each of its two ways adds lines until it has met `wanted` or the end.
struct Indexer {
  using Line = Document::Line;

  [[gnu::noinline]] static Line trimmed_line(const char* begin, const char* end,
                                             char separator) noexcept {
    std::string_view text(begin, end);
    text.remove_prefix(std::min(text.find_first_not_of(filler), text.size()));
    const bool has_name = text.size() == 3 || (text.size() > 3 && text[3] == separator);
    return {text.begin(), static_cast<std::uint32_t>(text.size()), has_name ? code_of(text) : 0};
  }

  /// Returns where the next goes.
  [[gnu::always_inline]] static Line* add(Line* line, const char* begin, const char* end,
                                          char separator) noexcept {
    if (end - begin > 3 && begin[3] == separator && begin[0] >= 'A' && begin[0] <= 'Z') [[likely]] {
      static_assert(std::endian::native == std::endian::little);
      std::uint32_t start = 0;
      std::memcpy(&start, begin, sizeof start);
      *line = {begin, static_cast<std::uint32_t>(end - begin), start & 0xFFFFFFU};
      return line + 1;
    }
    if (begin == end) return line;
    *line = trimmed_line(begin, end, separator);
    return line->size > 0 ? line + 1 : line;
  }

  /// Returns the first free one, with room for all that can end in one window.
  static Line* make_room(Document& document) {
    if (document.lines_.size() < document.known_lines_ + window_bytes) {
      document.lines_.resize(2 * (document.known_lines_ + window_bytes));
    }
    return &document.lines_[document.known_lines_];
  }

  /// What ends the file is not part of the last field.
  static void add_last(Document& document) {
    const char* end = document.body_.end();
    while (end > document.line_begin_ && (end[-1] == '\n' || end[-1] == '\x1A')) --end;
    Line* line = make_room(document);
    if (add(line, document.line_begin_, end, document.delimiters_.field) != line) {
      ++document.known_lines_;
    }
    document.line_begin_ = document.searched_ = document.body_.end();
  }

  static void go_plainly(Document& document) {
    const std::string_view rest(document.line_begin_, document.body_.end());
    const char* end = rest.begin() + io::find_either(rest, 0, '\r', document.other_line_end_);
    if (end == rest.end()) return add_last(document);
    Line* line = make_room(document);
    if (add(line, rest.begin(), end, document.delimiters_.field) != line) ++document.known_lines_;
    document.line_begin_ = document.searched_ = end + 1;
  }

#if defined(__x86_64__)
  [[SEGUE_WIDE]] static void go_widely(Document& document, std::uint32_t wanted) {
    Line* line = make_room(document);
    const Line* last_roomy = &document.lines_[document.lines_.size() - window_bytes];
    const char* end = document.body_.end();
    const char* begin = document.line_begin_;
    const char* at = document.searched_;
    const char separator = document.delimiters_.field;
    const char other = document.other_line_end_;
    for (bool has_met = false; at < end && !has_met && line <= last_roomy;
         at += std::min(window_bytes, end - at)) {
      const Window window(at, end);
      std::uint64_t ends = window.find('\r');
      if (other != '\r') ends |= window.find(other);
      for (; ends != 0; ends &= ends - 1) {
        const char* line_end = at + std::countr_zero(ends);
        Line* added = std::exchange(line, add(line, begin, line_end, separator));
        has_met |= added->name == wanted;
        begin = line_end + 1;
      }
    }
    document.known_lines_ = static_cast<std::size_t>(line - document.lines_.data());
    document.line_begin_ = begin;
    document.searched_ = at;
    if (at == end && begin != end) add_last(document);
  }
#endif

  /// Returns false if there was nothing left.
  static bool go_on(Document& document, [[maybe_unused]] std::uint32_t wanted) {
    if (document.line_begin_ == document.body_.end()) return false;
#if defined(__x86_64__)
    if (document.is_wide_) return go_widely(document, wanted), true;
#endif
    return go_plainly(document), true;
  }
};

void Document::open(std::string_view body, std::string_view charset) {
  const std::string_view content = io::from_content(body);
  if (!begins_with_header(content)) {
    throw std::runtime_error("the message does not begin with an MSH, BHS or FHS segment");
  }
  delimiters_ = content.substr(3).starts_with("|^~\\&|") ? Delimiters() : read_delimiters(content);
  body_ = body;
  assumed_charset_ = charset;
  is_wide_ = std::ssize(body) >= window_bytes && can_go_wide();
  known_lines_ = 0;
  cursors_.clear();
  edits_.clear();
  charset_.reset();

  // The end of the header decides: after a CR alone, an LF in a field is data.
  const std::size_t header_size = io::find_either(content, 0, '\r', '\n');
  const std::string_view rest = content.substr(header_size);
  other_line_end_ = rest.starts_with('\n') || rest.starts_with("\r\n") ? '\n' : '\r';
  line_begin_ = content.begin();
  searched_ = rest.begin();
  if (rest.empty()) return Indexer::add_last(*this);
  *Indexer::make_room(*this) = {content.begin(), static_cast<std::uint32_t>(header_size),
                                code_of(content)};
  known_lines_ = 1;
  line_begin_ = ++searched_;
}

std::size_t Document::segments() {
  while (Indexer::go_on(*this, Path::every)) {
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
  } while (Indexer::go_on(*this, cursor.name));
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
