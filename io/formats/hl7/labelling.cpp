// Which character set a segment is in.

#include <stdexcept>

#include <segue/hl7_document.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/places.hpp"

namespace segue::hl7 {
namespace {

using charset::Disguise;

/// Of several, a later one is what the text shifts to. ASCII is no news.
std::string charset_among(std::string_view names, char separator) {
  std::string found;
  while (!names.empty()) {
    const std::string_view name = text::trim(take_field(names, separator));
    if (!name.empty() && charset::standard_name(name) != charset::ascii) {
      found = charset::standard_name(name);
    }
  }
  return found;
}

std::string named_charset(std::string_view header, const Delimiters& signs, Disguise disguise) {
  const std::string unmasked = charset::unmask(header, disguise);
  std::string_view rest = unmasked;
  for (std::size_t field = 1; field < charset_field; ++field) take_field(rest, signs.field);
  return charset_among(take_field(rest, signs.field), signs.repetition);
}

}  // namespace

/// What stands before the first message goes by that.
std::size_t Document::header_of(std::size_t line) {
  const std::size_t first = find(msh, 1);
  if (first == none || line <= first || occurrences(msh) == 1) return first != none ? first : 0;
  while (lines_[line].name != msh) --line;
  return line;
}

const std::string& Document::charset(std::size_t line) {
  if (const std::size_t header = header_of(line); header != charset_header_) {
    charset_ = find_charset(header);
    charset_header_ = header;
  }
  return charset_;
}

std::string Document::find_charset(std::size_t header) {
  const std::string_view text = lines_[header].name == msh ? segment(header) : "";
  // A name in the header may hide a separator, and move the very field that tells of it.
  if (!lines_[header].is_plain) {
    for (const Disguise each : {Disguise::double_byte, Disguise::shift_jis, Disguise::iso_2022}) {
      std::string named = named_charset(text, delimiters_, each);
      if (charset::disguise_of(named) == each) return named;
    }
  }
  const bool is_marked = body_.starts_with(io::byte_order_mark);
  const std::string assumed =
      assumed_charset_.empty() || is_marked ? "" : charset::standard_name(assumed_charset_);
  const std::string named = named_charset(text, delimiters_, charset::disguise_of(assumed));
  return named.empty() ? assumed : named;
}

/// The segment, or a copy in which only a delimiter looks like one.
std::string_view Document::searchable(std::size_t line) {
  if (lines_[line].is_plain) return segment(line);
  if (line == unmasked_line_) return unmasked_;
  const Disguise disguise = charset::disguise_of(charset(line));
  if (disguise == Disguise::none) return segment(line);
  unmasked_line_ = line;
  return unmasked_ = charset::unmask(segment(line), disguise);
}

void Document::require_same_meaning(std::size_t header, std::string_view named) {
  const std::string wanted = charset_among(named, delimiters_.repetition);
  if (wanted.empty() || wanted == charset::standard_name(charset(header))) return;
  for (std::size_t line = header; line < segments() && (line == header || lines_[line].name != msh);
       ++line) {
    if (charset::is_plain(segment(line))) continue;
    throw std::runtime_error(
        "the text would be garbled, as its bytes stay the same; use the filter convert-charset");
  }
}

void Document::relabel(std::string_view actual, std::string_view named) {
  static const Path label("MSH-18");
  const std::size_t header = find(msh, 1);
  if (header == none) return;
  forget_places();
  charset_ = charset::standard_name(actual);
  charset_header_ = header;
  const Place place = locate(header, label, Form::raw);
  replace(header, place, place.lacking + charset::hl7_name(named));
  forget_places();
}

}  // namespace segue::hl7
