// Finding a value in its segment, and making text of it.

#include <algorithm>

#include <segue/charset.hpp>

#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/escapes.hpp"
#include "io/formats/hl7/places.hpp"

namespace segue::hl7 {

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

std::size_t Document::places(const FieldPath& path) {
  const auto& wanted = static_cast<const Path&>(path);
  if (wanted.occurrence != Path::every && wanted.repetition != Path::every) return 1;
  std::size_t total = 0;
  for_each_place(wanted, [&total](std::size_t /*line*/, const Path& /*one*/) { ++total; });
  return total;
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
  const Place place = locate(line, path, form);
  std::string_view signs = searchable(line).substr(place.begin, place.end - place.begin);
  const bool is_text = form == Form::text && path.field != 0 && !names_delimiters(path);
  while (is_text &&
         (signs.ends_with(delimiters_.component) || signs.ends_with(delimiters_.subcomponent))) {
    signs.remove_suffix(1);  // Empty parts at the end mean nothing.
  }
  std::string_view bytes = segment(line).substr(place.begin, signs.size());
  const auto has = [signs](char sign) { return signs.contains(sign); };
  if (is_text && has(delimiters_.escape) && !has(delimiters_.component) &&
      !has(delimiters_.subcomponent)) {
    bytes = value_ = unescape(bytes, signs, delimiters_);
  }
  return charset::is_plain(bytes) ? bytes : value_ = charset::decode(bytes, charset(line));
}

Document::Place Document::locate(std::size_t line, const Path& path, Form form) {
  const std::string_view text = searchable(line);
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
  const bool is_whole = form == Form::raw && path.repetition == 0 && path.component == 0;
  const std::uint32_t repetition = std::max(path.repetition, 1U);
  if (spot_.line != line || spot_.field != path.field || spot_.repetition > repetition) {
    descend(delimiters_.field, separators_before(path));
    spot_ = {place.lacking.empty() ? line : none, path.field, 1, place.begin, place.end};
  }
  place.begin = spot_.begin;
  place.end = spot_.field_end;
  if (is_whole) return place;
  descend(delimiters_.repetition, repetition - spot_.repetition);
  if (place.lacking.empty()) {
    spot_.repetition = repetition;
    spot_.begin = place.begin;
  }
  if (path.component != 0) descend(delimiters_.component, path.component - 1);
  if (path.subcomponent != 0) descend(delimiters_.subcomponent, path.subcomponent - 1);
  return place;
}

std::size_t Document::repetitions(std::size_t line, const Path& path) {
  if (spot_.line == line && spot_.field == path.field && spot_.total != none) return spot_.total;
  Path whole = path;
  whole.repetition = whole.component = whole.subcomponent = 0;
  const Place place = locate(line, whole, Form::raw);
  if (place.begin == place.end) return 0;
  if (names_delimiters(path)) return 1;
  const std::string_view field = searchable(line).substr(place.begin, place.end - place.begin);
  return spot_.total =
             1 + static_cast<std::size_t>(std::ranges::count(field, delimiters_.repetition));
}

}  // namespace segue::hl7
