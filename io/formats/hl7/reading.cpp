// Finding a value in its segment, and making text of it.

#include <algorithm>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/escapes.hpp"
#include "io/formats/hl7/places.hpp"

namespace segue::hl7 {
namespace {

using charset::Disguise;

/// Of several, a later one is what the text shifts to. ASCII is no news.
std::string named_charset(std::string_view header, const Delimiters& signs) {
  constexpr std::size_t fields_before = 17;
  for (std::size_t field = 0; field < fields_before; ++field) take_field(header, signs.field);
  std::string found;
  for (std::string_view names = take_field(header, signs.field); !names.empty();) {
    const std::string_view name = text::trim(take_field(names, signs.repetition));
    if (name.empty() || charset::standard_name(name) == charset::ascii) continue;
    found = charset::standard_name(name);
  }
  return found;
}

}  // namespace

std::string_view Document::get_slowly(const Path& path) {
  const std::size_t line = find(path.segment, path.occurrence == Path::every ? 1 : path.occurrence);
  Path first = path;
  if (first.repetition == Path::every) first.repetition = 1;
  return line != none ? value_at(line, first, Form::text) : "";
}

void Document::read(const FieldPath& path, Form form, const ValueVisitor& visit) {
  const auto& wanted = static_cast<const Path&>(path);
  if (form == Form::text && wanted.occurrence != Path::every && wanted.repetition != Path::every) {
    return visit(get(wanted));
  }
  for_each_place(wanted,
                 [&](std::size_t line, const Path& one) { visit(value_at(line, one, form)); });
}

std::size_t Document::count(const FieldPath& path) {
  Path wanted = static_cast<const Path&>(path);
  if (wanted.field == 0) return occurrences(wanted.segment);
  if (wanted.component == 0) wanted.repetition = 0;
  std::size_t total = 0;
  for_each_place(wanted, [&](std::size_t line, const Path& one) {
    total += one.component == 0                       ? repetitions(line, one)
             : value_at(line, one, Form::raw).empty() ? 0
                                                      : 1;
  });
  return total;
}

std::string_view Document::value_at(std::size_t line, const Path& path, Form form) {
  const std::string_view whole = searchable(line);
  const Place place = locate(whole, path, form);
  std::string_view signs = whole.substr(place.begin, place.end - place.begin);
  const bool is_text = form == Form::text && path.field != 0 && !names_delimiters(path);
  while (is_text &&
         (signs.ends_with(delimiters_.component) || signs.ends_with(delimiters_.subcomponent))) {
    signs.remove_suffix(1);  // Empty parts at the end mean nothing.
  }
  std::string_view bytes = segment(line).substr(place.begin, signs.size());
  const auto has = [signs](char sign) { return signs.find(sign) != std::string_view::npos; };
  if (is_text && has(delimiters_.escape) && !has(delimiters_.component) &&
      !has(delimiters_.subcomponent)) {
    bytes = value_ = unescape(bytes, signs, delimiters_);
  }
  return charset::is_plain(bytes) ? bytes : value_ = charset::decode(bytes, charset());
}

Document::Place Document::locate(std::string_view text, const Path& path, Form form) const {
  Place place{0, text.size()};
  const auto descend = [&](char delimiter, std::size_t skipped) {
    const std::string_view outer = text.substr(0, place.end);
    for (; skipped > 0; --skipped) {
      const std::size_t next = outer.find(delimiter, place.begin);
      place.begin = std::min(next, place.end);
      if (next == none) break;
      ++place.begin;
    }
    place.lacking.append(skipped, delimiter);
    place.end = std::min(outer.find(delimiter, place.begin), place.end);
  };
  if (path.field == 0) return place;
  if (names_delimiters(path)) {
    if (std::max({path.repetition, path.component, path.subcomponent}) > 1) return {};
    if (path.field == 1) return {3, std::min<std::size_t>(4, text.size())};
    descend(delimiters_.field, 1);
    return place;
  }
  descend(delimiters_.field, separators_before(path));
  if (form == Form::raw && path.repetition == 0 && path.component == 0) return place;
  descend(delimiters_.repetition, std::max(path.repetition, 1U) - 1);
  if (path.component != 0) descend(delimiters_.component, path.component - 1);
  if (path.subcomponent != 0) descend(delimiters_.subcomponent, path.subcomponent - 1);
  return place;
}

std::size_t Document::repetitions(std::size_t line, const Path& path) {
  Path whole = path;
  whole.repetition = whole.component = whole.subcomponent = 0;
  const std::string_view text = searchable(line);
  const Place place = locate(text, whole, Form::raw);
  if (place.begin == place.end) return 0;
  if (names_delimiters(path)) return 1;
  const std::string_view field = text.substr(place.begin, place.end - place.begin);
  return 1 + static_cast<std::size_t>(std::ranges::count(field, delimiters_.repetition));
}

/// The segment, or a copy in which only a delimiter looks like one.
std::string_view Document::searchable(std::size_t line) {
  const std::string_view bytes = segment(line);
  if (lines_[line].is_plain) return bytes;
  const Disguise disguise = charset::disguise_of(charset());
  return disguise == Disguise::none ? bytes : unmasked_ = charset::unmask(bytes, disguise);
}

const std::string& Document::charset() {
  if (!charset_) charset_ = find_charset();
  return *charset_;
}

void Document::overrule_charset(std::string_view charset) {
  charset_ = charset::standard_name(charset);
}

std::string Document::find_charset() {
  const std::size_t line = find(msh, 1);
  const std::string_view header = line != none ? segment(line) : "";
  const std::string assumed = assumed_charset_.empty() || body_.starts_with(io::byte_order_mark)
                                  ? ""
                                  : charset::standard_name(assumed_charset_);
  // A name in the header may hide a separator, and move the very field that tells of it.
  if (!charset::is_plain(header)) {
    for (const Disguise each : {Disguise::double_byte, Disguise::shift_jis, Disguise::iso_2022}) {
      std::string named = named_charset(charset::unmask(header, each), delimiters_);
      if (charset::disguise_of(named) == each) return named;
    }
  }
  const std::string named =
      named_charset(charset::unmask(header, charset::disguise_of(assumed)), delimiters_);
  return named.empty() ? assumed : named;
}

}  // namespace segue::hl7
