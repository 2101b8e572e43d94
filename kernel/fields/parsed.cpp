#include <array>
#include <optional>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/fields/parses.hpp"

namespace segue {

Parsed::Parsed(const Definitions& definitions, const Message& message)
    : repertoire_(FieldAccess::of(definitions)),
      message_(message),
      definition_(Parses::of_this_thread().choose(repertoire_, message)),
      open_(Parses::of_this_thread().borrow(*FieldAccess::of(definition_.second).format, message)) {
}

Parsed::~Parsed() { Parses::of_this_thread().give_back(std::move(open_)); }

const FieldPath* Parsed::find(const Field& field) const {
  const detail::FieldState& wanted = FieldAccess::of(field);
  if (!wanted.folded_name.empty()) {
    if (const FieldPath* path = FieldAccess::of(definition_.second).find(wanted.folded_name)) {
      return path;
    }
    // An earlier route may have parsed it with a definition that lacks this route's names.
    if (const Marked* own = repertoire_.first_match(message_)) {
      const detail::DefinitionState& other = FieldAccess::of(own->second);
      const FieldPath* path = other.find(wanted.folded_name);
      if (path != nullptr && other.format == open_->format) return path;
    }
  }
  for (const auto& [format, path] : wanted.paths) {
    if (format == open_->format) return path.get();
  }
  return nullptr;
}

const FieldPath& Parsed::require(const Field& field) const {
  if (const FieldPath* path = find(field)) return *path;
  throw std::runtime_error(text::join("the message is parsed with the definition ",
                                      definition_.second.name(), ", which has no field ",
                                      text::quote(field.path())));
}

void Parsed::read(const Field& field, Form form, const ValueVisitor& visit) {
  if (const FieldPath* path = find(field)) open_->document->read(*path, form, visit);
}

std::string Parsed::get(const Field& field, Form form) {
  std::optional<std::string> first;
  read(field, form, [&first](std::string_view value) {
    if (!first) first.emplace(value);
  });
  return std::move(first).value_or(std::string());
}

std::size_t Parsed::count(const Field& field) {
  const FieldPath* path = find(field);
  return path != nullptr ? open_->document->count(*path) : 0;
}

void Parsed::set(const Field& field, std::string_view value, Form form) {
  set(field, std::array{std::string(value)}, form);
}

void Parsed::set(const Field& field, std::span<const std::string> values, Form form) {
  const FieldPath& path = require(field);
  try {
    if (values.size() != 1 && values.size() != places(field)) {
      throw std::runtime_error(text::join("there are ", values.size(), " values for ",
                                          places(field),
                                          places(field) == 1 ? " place" : " places"));
    }
    open_->document->write(path, form, values);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(text::join("cannot set ", field.path(), ": ", error.what()));
  }
}

std::size_t Parsed::places(const Field& field) { return open_->document->places(require(field)); }

void Parsed::remove(const Field& field) { open_->document->remove(require(field)); }

std::string Parsed::add_segment(std::string_view raw) {
  return open_->document->add_segment(raw, nullptr);
}

std::string Parsed::add_segment(std::string_view raw, const Field& after) {
  return open_->document->add_segment(raw, &require(after));
}

bool Parsed::save(Message& message) {
  if (!open_->document->has_changed()) return false;
  message.set_body(open_->document->bytes());
  if (repertoire_.marks()) put_mark(message, definition_);
  return true;
}

}  // namespace segue
