#include "io/framing/framer.hpp"

#include <algorithm>
#include <climits>
#include <string>
#include <utility>

#include <segue/text.hpp>

#include "io/framing/find_either.hpp"
#include "io/reactor/tuning.hpp"

namespace segue::io {
namespace {

using namespace std::string_view_literals;
using Kind = Cut::Kind;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_delimiter = 64;
constexpr std::string_view blanks = " \t\r\n\0"sv;

/// A start made of text, such as `<message>`, may well occur inside a message. A control character
/// does not, so there it can only mean that the sender has begun again.
bool can_interrupt(const Framing& framing) {
  if (framing.start.empty()) return false;
  const char first = framing.start.front();
  return static_cast<unsigned char>(first) < ' ' && !blanks.contains(first) &&
         !framing.end.contains(first) && !framing.start.contains(framing.end.front());
}

bool is_empty_line(std::string_view content) noexcept {
  return content.find_first_not_of('\r') == npos;
}

// These two are for delimiters, which are too short to be worth a call to the library.

bool stands_at(std::string_view bytes, std::size_t place, std::string_view delimiter) noexcept {
  if (bytes.size() - place < delimiter.size()) return false;
  for (const char byte : delimiter) {
    if (bytes[place++] != byte) return false;
  }
  return true;
}

char* copy_short(std::string_view bytes, char* out) noexcept {
  if (bytes.empty() || bytes.size() > 2) return out + bytes.copy(out, bytes.size());
  out[0] = bytes.front();
  out[bytes.size() - 1] = bytes.back();
  return out + bytes.size();
}

/// How many bytes at the end of `bytes` could be the beginning of `delimiter`.
std::size_t overlap(std::string_view bytes, std::string_view delimiter) noexcept {
  std::size_t length = delimiter.size() - 1;
  while (length > bytes.size() ||
         !stands_at(bytes, bytes.size() - length, delimiter.substr(0, length))) {
    --length;
  }
  return length;
}

}  // namespace

std::vector<Problem> check(const Framing& framing) {
  if (framing.kind == Framing::Kind::length_prefix) {
    if (std::has_single_bit(framing.length_bytes) && framing.length_bytes <= 4) return {};
    return {{"length_bytes", "length_bytes must be 1, 2 or 4"}};
  }
  if (framing.end.empty()) return {{"frame_end", "custom framing needs a frame_end"}};
  if (std::max(framing.start.size(), framing.end.size()) > longest_delimiter) {
    return {{"frame_end", "frame_start and frame_end have 64 bytes at most"}};
  }
  return {};
}

Framer::Framer(Framing framing, std::size_t max_frame)
    : framing_(std::move(framing)),
      max_frame_(max_frame),
      head_size_(framing_.kind == Framing::Kind::length_prefix ? framing_.length_bytes
                                                               : framing_.start.size()),
      start_interrupts_(can_interrupt(framing_)),
      identity_(text::join("framing:", static_cast<int>(framing_.kind), ":", head_size_, ":",
                           framing_.start, framing_.end)) {}

/// The first end, or start that interrupts, from `from` on. With neither, `bytes.size()`.
[[gnu::always_inline]] inline std::size_t Framer::find_delimiter(std::string_view bytes,
                                                                 std::size_t from) const noexcept {
  const std::string_view end = framing_.end;
  const std::string_view start = start_interrupts_ ? framing_.start : end;
  for (;; ++from) {
    from = find_either(bytes, from, end.front(), start.front());
    if (from == bytes.size() || stands_at(bytes, from, end) || stands_at(bytes, from, start)) {
      return from;
    }
  }
}

Cut Framer::cut(std::string_view bytes, std::size_t searched) const noexcept {
  if (framing_.kind == Framing::Kind::length_prefix) return cut_prefixed(bytes);
  if (!stands_at(bytes, 0, framing_.start)) [[unlikely]] {
    return cut_between_frames(bytes);
  }
  Cut cut = cut_delimited(bytes, searched);
  if (framing_.kind == Framing::Kind::line) {
    if (cut.content.ends_with('\r')) cut.content.remove_suffix(1);
    if (cut.kind == Kind::frame && is_empty_line(cut.content)) cut.kind = Kind::filler;
  }
  if (cut.content.size() > max_frame_) [[unlikely]] {
    cut.kind = Kind::unfit;
  }
  return cut;
}

[[gnu::always_inline]] inline Cut Framer::cut_delimited(std::string_view bytes,
                                                        std::size_t searched) const noexcept {
  const std::size_t from = std::max(head_size_, searched - std::min(searched, longest_delimiter));
  const std::size_t stop = find_delimiter(bytes, from);
  const std::string_view content(bytes.data() + head_size_, stop - head_size_);
  if (stop == bytes.size()) {
    return {Kind::incomplete, 0,
            content.substr(0, content.size() - overlap(content, framing_.end))};
  }
  if (bytes[stop] != framing_.end.front()) return {Kind::abandoned, stop, content};
  return {Kind::frame, stop + framing_.end.size(), content};
}

Cut Framer::cut_between_frames(std::string_view bytes) const noexcept {
  const std::size_t start = bytes.find(framing_.start);
  const std::size_t length = start != npos ? start : bytes.size() - overlap(bytes, framing_.start);
  if (length == 0) return {};
  return {bytes.substr(0, length).find_first_not_of(blanks) == npos ? Kind::filler : Kind::noise,
          length};
}

unsigned Framer::shift_of_length_byte(std::size_t place) const noexcept {
  const std::size_t weight =
      framing_.byte_order == std::endian::big ? head_size_ - 1 - place : place;
  return static_cast<unsigned>(weight * CHAR_BIT);
}

Cut Framer::cut_prefixed(std::string_view bytes) const noexcept {
  if (bytes.size() < head_size_) return {};
  std::size_t size = 0;
  for (std::size_t place = 0; place < head_size_; ++place) {
    size |= std::size_t{static_cast<unsigned char>(bytes[place])} << shift_of_length_byte(place);
  }
  const std::string_view content = bytes.substr(head_size_, size);
  if (size > max_frame_) return {Kind::unfit, 0, content};
  return content.size() == size ? Cut{Kind::frame, head_size_ + size, content} : Cut{};
}

bool Framer::can_carry(std::string_view content) const {
  if (framing_.kind == Framing::Kind::length_prefix) {
    return content.size() >> (head_size_ * CHAR_BIT) == 0;
  }
  if (framing_.kind == Framing::Kind::line && is_empty_line(content)) return false;
  if (find_delimiter(content, 0) != content.size()) return false;
  // The content's last bytes and the end's first ones must not make an end between them.
  const std::size_t shared = overlap(content, framing_.end);
  return shared == 0 ||
         (framing_.end.substr(0, shared) + framing_.end).find(framing_.end) == shared;
}

inline char* Framer::write_head(char* out, std::size_t content_size) const noexcept {
  if (framing_.kind != Framing::Kind::length_prefix) return copy_short(framing_.start, out);
  for (std::size_t place = 0; place < head_size_; ++place) {
    *out++ = static_cast<char>(content_size >> shift_of_length_byte(place));
  }
  return out;
}

void Framer::write(char* out, std::string_view content) const noexcept {
  char* next = write_head(out, content.size());
  copy_short(framing_.end, next + content.copy(next, content.size()));
}

void Framer::write(SendQueue& out, std::string_view content) const {
  write(out.extend(framed_size(content.size())), content);
}

void Framer::write(SendQueue& out, const Message& message) const {
  if (message.body().size() < tuning::gather_bytes) return write(out, message.body());
  write_head(out.extend(head_size_), message.body().size());
  out.refer_to(message);
  copy_short(framing_.end, out.extend(framing_.end.size()));
}

}  // namespace segue::io
