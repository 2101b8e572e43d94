#include "kernel/fields/definition.hpp"

#include <algorithm>
#include <stdexcept>

#include <segue/text.hpp>

#include "kernel/fields/repertoire.hpp"
#include "kernel/routing/names.hpp"

namespace segue {
namespace {

bool is_field_name(std::string_view name) noexcept {
  const auto is_digit = [](char each) { return each >= '0' && each <= '9'; };
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, [&](char each) {
    return each == '_' || is_digit(each) || (text::lower(each) >= 'a' && text::lower(each) <= 'z');
  });
}

}  // namespace

std::string Document::add_segment(std::string_view /*raw*/, const FieldPath* /*after*/) {
  throw std::runtime_error("only an HL7 message has segments");
}

Definition::Definition(const Format& format) : Definition(std::string(format.name()), format) {}

Definition::Definition(std::string name, const Format& format, const Names& names) {
  if (const auto flaw = names::flaw_in_path(name)) {
    throw std::invalid_argument("the name of a definition " + *flaw);
  }
  detail::DefinitionState state{std::move(name), &format};
  for (const auto& [spelling, path] : names) {
    const std::string said = "the field name " + text::quote(spelling);
    if (!is_field_name(spelling)) {
      throw std::invalid_argument(
          said + " must be letters, digits and underscores, not beginning with a digit");
    }
    std::string flaw;
    std::shared_ptr<const FieldPath> compiled = format.compile(text::trim(path), flaw);
    if (!compiled) throw std::invalid_argument(text::quote(path) + " is not a path: " + flaw);
    if (!state.names.try_emplace(text::lower(spelling), spelling, std::move(compiled)).second) {
      throw std::invalid_argument(said + " is given twice");
    }
  }
  state_ = std::make_shared<const detail::DefinitionState>(std::move(state));
}

Definition Definition::where(Condition match) const {
  detail::DefinitionState state = *state_;
  state.match = state.match ? all_of({state.match, std::move(match)}) : std::move(match);
  Definition narrower = *this;
  narrower.state_ = std::make_shared<const detail::DefinitionState>(std::move(state));
  return narrower;
}

Field Definition::field(std::string path) const {
  return Definitions({*this}).field(std::move(path));
}

const std::string& Definition::name() const noexcept { return state_->name; }

bool is_same(const Definition& one, const Definition& other) noexcept {
  const detail::DefinitionState& first = FieldAccess::of(one);
  const detail::DefinitionState& second = FieldAccess::of(other);
  const auto is_plain = [](const detail::DefinitionState& each) {
    return each.names.empty() && !each.match;
  };
  return &first == &second ||
         (first.format == second.format && is_plain(first) && is_plain(second));
}

Definitions::Definitions(const std::vector<Definition>& definitions)
    : repertoire_(std::make_shared<detail::Repertoire>(definitions)) {}

Field Definitions::field(std::string path) const {
  Field field = FieldAccess::blank_field(*this, std::move(path));
  repertoire_->compile(FieldAccess::of(field));
  return field;
}

void rematch(Message& message) {
  const std::optional<std::string_view> mark = message.get(parsed_with);
  if (mark && !mark->starts_with(doubted)) message.set(parsed_with, doubted + std::string(*mark));
}

Definitions FieldAccess::blank_definitions() {
  Definitions definitions;
  definitions.repertoire_ = std::make_shared<detail::Repertoire>();
  return definitions;
}

Field FieldAccess::blank_field(const Definitions& definitions, std::string path) {
  Field field;
  field.state_ =
      std::make_shared<detail::FieldState>(detail::FieldState{definitions, std::move(path)});
  return field;
}

std::string Field::get(const Message& message, Form form) const {
  return Parsed(definitions(), message).get(*this, form);
}

std::size_t Field::count(const Message& message) const {
  return Parsed(definitions(), message).count(*this);
}

void Field::set(Message& message, std::string_view value, Form form) const {
  Parsed parsed(definitions(), message);
  parsed.set(*this, value, form);
  parsed.save(message);
}

void Field::operator()(const Message& message, const ValueVisitor& visit) const {
  Parsed(definitions(), message).read(*this, Form::text, visit);
}

const std::string& Field::path() const noexcept { return state_->text; }
const Definitions& Field::definitions() const noexcept { return state_->definitions; }

}  // namespace segue
