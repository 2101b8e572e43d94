// Changing a document. Only the segments that are touched are copied.

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/escapes.hpp"
#include "io/formats/hl7/places.hpp"

namespace segue::hl7 {
namespace {

/// Raw text may have parts, but may not end the place that it is put in.
void require_fit(std::string_view raw, const Path& path, const Delimiters& signs) {
  std::string outer = "\r\n\x0B\x1C\x1A";
  if (path.field != 0) outer += signs.field;
  if (path.repetition != 0 || path.component != 0) outer += signs.repetition;
  if (path.component != 0) outer += signs.component;
  if (path.subcomponent != 0) outer += signs.subcomponent;
  if (raw.find_first_of(outer) != std::string_view::npos) {
    throw std::runtime_error(
        "the value that is copied or given raw has a line end, or a delimiter that would end this "
        "place; take a smaller part of it");
  }
}

/// Returns the code of its name.
std::uint32_t require_segment(std::string_view raw, const Delimiters& signs) {
  const std::string_view name = raw.substr(0, raw.find(signs.field));
  if (name.size() != 3 || !std::ranges::all_of(name, [](char each) {
        return (each >= 'A' && each <= 'Z') || (each >= '0' && each <= '9');
      })) {
    throw std::runtime_error(
        "a segment begins with its name, three capitals or digits, before any field");
  }
  if (is_header(code_of(name))) {
    throw std::runtime_error("a header can only be changed field by field");
  }
  require_fit(raw, Path(), signs);
  return code_of(name);
}

}  // namespace

void Document::write(const FieldPath& path, Form form, std::span<const std::string> values) {
  const auto& wanted = static_cast<const Path&>(path);
  if (names_delimiters(wanted)) throw std::runtime_error("the delimiters cannot be changed");
  if (wanted.field == 0) form = Form::raw;
  for (const std::string& value : values) {
    if (wanted.field == 0 &&
        (value.size() < 3 || require_segment(value, delimiters_) != wanted.segment)) {
      throw std::runtime_error("the text of a whole segment begins with its name");
    }
    if (form == Form::raw) require_fit(value, wanted, delimiters_);
  }
  if (places(wanted) == 0) return;
  add_if_missing(wanted, form, values[0]);
  std::size_t next = 0;
  for_each_place(wanted, [&](std::size_t line, const Path& one) {
    write_at(line, one, form, values[next++ % values.size()]);
  });
}

void Document::add_if_missing(const Path& path, Form form, const std::string& value) {
  if (path.occurrence == Path::every || value.empty() ||
      find(path.segment, path.occurrence) != none) {
    return;
  }
  const std::size_t present = occurrences(path.segment);
  if (path.occurrence > present + 1) {
    throw std::runtime_error(text::join("the message has ", present,
                                        " of that segment, so the next is number ", present + 1));
  }
  require_segment(name_of(path.segment), delimiters_);
  const std::size_t line = present > 0 ? find(path.segment, present) + 1 : known_lines_;
  std::ignore = encoded(form == Form::raw ? value : escape(value, delimiters_),
                        line - 1);  // Or an empty one would stay.
  insert_line(line, name_of(path.segment));
}

void Document::write_at(std::size_t line, const Path& path, Form form, std::string_view value) {
  if (!value.empty() && is_present(line, path, form, value)) return;
  const bool is_label = path.segment == msh && path.field == charset_field;
  if (is_label) require_same_meaning(line, value);
  const Place place = locate(line, path, form);
  if (!place.lacking.empty() && value.empty()) return;
  if (place.lacking.contains('\r')) {
    throw std::runtime_error("MSH-2 does not declare a delimiter that this path needs");
  }
  if (!place.lacking.empty() && !lines_[line].is_plain &&
      charset::ends_within_character(segment(line), charset::disguise_of(charset(line)))) {
    throw std::runtime_error("the segment ends in the middle of a character");
  }
  const std::string_view old = searchable(line).substr(place.begin, place.end - place.begin);
  replace(
      line, place,
      place.lacking +
          encoded(form == Form::raw ? std::string(value) : escape(value, delimiters_, old), line));
  if (form == Form::raw) spot_.total = none;
  if (is_label || path.field == 0) forget_places();
}

/// Whoever puts back what they have read must not find its parts run together, or respelt.
bool Document::is_present(std::size_t line, const Path& path, Form form,
                          std::string_view value) try {
  return value_at(line, path, form) == value;
} catch (const std::runtime_error&) {
  return false;  // What cannot be decoded can still be replaced.
}

std::string Document::encoded(std::string text, std::size_t line) {
  return charset::is_plain(text) ? std::move(text)
                                 : encode_safely(text, charset(line), delimiters_);
}

void Document::remove(const FieldPath& path) {
  Path wanted = static_cast<const Path&>(path);
  if (names_delimiters(wanted) || (wanted.field == 0 && is_header(wanted.segment))) {
    throw std::runtime_error("a header and its delimiters cannot be removed");
  }
  if (wanted.field != 0) {
    if (wanted.repetition == Path::every && wanted.component == 0) wanted.repetition = 0;
    return for_each_place(wanted,
                          [this](std::size_t line, const Path& one) { remove_at(line, one); });
  }
  const bool is_every = wanted.occurrence == Path::every;
  const std::size_t line = find(wanted.segment, is_every ? 1 : wanted.occurrence);
  if (line != none) remove_lines(wanted.segment, line, is_every ? segments() : line + 1);
}

/// Later repetitions move up. Any other place is left empty, since those after it go by number.
void Document::remove_at(std::size_t line, const Path& path) {
  Place place = locate(line, path, Form::raw);
  const std::string_view text = searchable(line);
  if (!place.lacking.empty()) return;
  if (path.repetition != 0 && path.component == 0) {
    if (text.substr(place.end).starts_with(delimiters_.repetition)) {
      ++place.end;
    } else if (path.repetition > 1) {
      --place.begin;
    }
  }
  if (place.begin != place.end) replace(line, place, "");
  if (path.component == 0 || path.segment == msh) forget_places();
}

std::string Document::add_segment(std::string_view raw, const FieldPath* after) {
  const std::uint32_t name = require_segment(raw, delimiters_);
  std::size_t line = segments();
  if (const auto* path = static_cast<const Path*>(after)) {
    const bool is_one = path->field == 0 && path->occurrence != Path::every;
    line = is_one ? find(path->segment, path->occurrence) : none;
    if (line++ == none) {
      throw std::runtime_error("a segment can only be added after one that the message has");
    }
  }
  insert_line(line, encoded(std::string(raw), line - 1));
  Cursor& cursor = cursor_for(name);
  for (; cursor.line > line; --cursor.line) {
    cursor.before -= lines_[cursor.line - 1].name == name ? 1U : 0U;
  }
  for (; cursor.line < line; ++cursor.line) {
    cursor.before += lines_[cursor.line].name == name ? 1U : 0U;
  }
  return text::join(name_of(name), '[', cursor.before + 1, ']');
}

void Document::begin_changes() {
  if (has_changed()) return;
  edits_.reserve(segments());
  preamble_ = {body_.begin(), lines_[0].begin};
  for (std::size_t line = 0; line < known_lines_; ++line) {
    edits_.push_back(
        {{segment(line).end(), line + 1 < known_lines_ ? lines_[line + 1].begin : body_.end()}});
  }
  is_wide_ = false;
}

void Document::replace(std::size_t line, const Place& place, std::string_view bytes) {
  if (lines_[line].size + bytes.size() > max_message_bytes) {
    throw std::runtime_error("the body would exceed 1 GiB");
  }
  begin_changes();
  std::unique_ptr<std::string>& text = edits_[line].text;
  if (!text) text = std::make_unique<std::string>(segment(line));
  text->replace(place.begin, place.end - place.begin, bytes);
  lines_[line] = {text->data(), static_cast<std::uint32_t>(text->size()), lines_[line].name,
                  lines_[line].is_plain && charset::is_plain(bytes)};
  if (unmasked_line_ == line) {
    unmasked_.replace(place.begin, place.end - place.begin,
                      charset::unmask(bytes, charset::disguise_of(charset(line))));
  }
  // The place has just been found, so any spot is at its repetition.
  spot_.field_end += bytes.size() - (place.end - place.begin);
  if (!place.lacking.empty() || spot_.total == 1) spot_.total = none;
}

void Document::insert_line(std::size_t line, std::string bytes) {
  begin_changes();
  forget_places();
  const std::string_view model = edits_[0].ending;
  Edit added{model.starts_with("\r\n") ? "\r\n"
             : model.starts_with('\n') ? "\n"
                                       : "\r",
             std::make_unique<std::string>(std::move(bytes))};
  // Whatever ends the body, or that nothing does, stays at its end.
  if (line == known_lines_) std::swap(added.ending, edits_.back().ending);
  const std::uint32_t name = code_of(*added.text);
  lines_.resize(known_lines_++);
  const auto offset = static_cast<std::ptrdiff_t>(line);
  lines_.insert(lines_.begin() + offset,
                {added.text->data(), static_cast<std::uint32_t>(added.text->size()), name, false});
  edits_.insert(edits_.begin() + offset, std::move(added));
  for (Cursor& cursor : cursors_) {
    if (cursor.name == name && cursor.total != none) ++cursor.total;
    if (cursor.line <= line) continue;
    ++cursor.line;
    if (cursor.name == name) ++cursor.before;
  }
}

/// Those of that name, from `first` to before `end`.
void Document::remove_lines(std::uint32_t name, std::size_t first, std::size_t end) {
  begin_changes();
  forget_places();
  std::size_t kept = first;
  for (std::size_t line = first; line < end; ++line) {
    if (lines_[line].name == name) continue;
    lines_[kept] = lines_[line];
    edits_[kept++] = std::move(edits_[line]);
  }
  const auto erase = [&](auto& all) {
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(kept),
              all.begin() + static_cast<std::ptrdiff_t>(end));
  };
  erase(lines_);
  erase(edits_);
  known_lines_ -= end - kept;
  if (end - first > 1) return cursors_.clear();
  for (Cursor& cursor : cursors_) {
    if (cursor.name == name && cursor.total != none) --cursor.total;
    if (cursor.line <= first) continue;
    --cursor.line;
    if (cursor.name == name) --cursor.before;
  }
}

std::string Document::bytes() {
  if (!has_changed()) return std::string(body_);
  std::string all;
  all.reserve(body_.size() + (body_.size() / 8));
  all += preamble_;
  for (std::size_t line = 0; line < known_lines_; ++line) {
    (all += segment(line)) += edits_[line].ending;
  }
  return all;
}

}  // namespace segue::hl7
