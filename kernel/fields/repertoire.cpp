#include "kernel/fields/repertoire.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/problem.hpp>
#include <segue/text.hpp>

namespace segue::detail {
namespace {

bool is_match(const Marked& marked, const Message& message) {
  const DefinitionState& definition = FieldAccess::of(marked.second);
  return definition.format->recognises(message.body()) &&
         (!definition.match || definition.match(message) == Truth::yes);
}

}  // namespace

Repertoire::Repertoire(const std::vector<Definition>& definitions) {
  auto catalogue = std::make_shared<Catalogue>();
  for (const Definition& definition : definitions) {
    own_.push_back(&*catalogue->emplace(std::to_string(own_.size()), definition).first);
  }
  catalogue_ = std::move(catalogue);
}

Repertoire::Repertoire(std::shared_ptr<const Catalogue> catalogue, std::vector<const Marked*> own,
                       bool may_inherit)
    : catalogue_(std::move(catalogue)),
      own_(std::move(own)),
      marks_(true),
      may_inherit_(may_inherit) {}

const Marked* Repertoire::find_kept(const Message& message) const {
  const std::string_view mark = marks_ ? message.get(parsed_with).value_or("") : "";
  const bool is_doubted = mark.starts_with(doubted);
  const auto found =
      mark.empty() ? catalogue_->end() : catalogue_->find(mark.substr(is_doubted ? 1 : 0));
  if (found == catalogue_->end()) return nullptr;
  const Marked* kept = &*found;
  // Among the route's own, an earlier one may now match.
  if (is_doubted) {
    return !std::ranges::contains(own_, kept) && is_match(*kept, message) ? kept : nullptr;
  }
  return FieldAccess::of(kept->second).format->recognises(message.body()) ? kept : nullptr;
}

const Marked& Repertoire::choose(const Message& message) const {
  if (const Marked* kept = find_kept(message)) return *kept;
  if (const Marked* found = first_match(message)) return *found;
  throw std::runtime_error(own_.empty()
                               ? "the route has no definition to parse the message with"
                               : "the message matches none of the definitions " + list_own());
}

const Marked* Repertoire::first_match(const Message& message) const {
  const auto found =
      std::ranges::find_if(own_, [&](const Marked* each) { return is_match(*each, message); });
  return found != own_.end() ? *found : nullptr;
}

void Repertoire::compile(FieldState& field) const {
  const std::string_view path = text::trim(field.text);
  const std::string folded = text::lower(path);
  const std::vector<const DefinitionState*> all = candidates();
  std::vector<const Format*> tried;
  std::vector<std::string> flaws;
  field.paths.clear();
  for (const DefinitionState* definition : all) {
    if (definition->find(folded) != nullptr) field.folded_name = folded;
    if (std::ranges::contains(tried, definition->format)) continue;
    tried.push_back(definition->format);
    if (auto compiled = definition->format->compile(path, flaws.emplace_back())) {
      field.paths.emplace_back(definition->format, std::move(compiled));
    }
  }
  if (!field.paths.empty() || !field.folded_name.empty()) return;

  std::string cause = text::quote(path);
  if (all.empty()) {
    throw std::invalid_argument(cause + " cannot be read, as the route has no definitions");
  }
  std::vector<std::string_view> names;
  for (const DefinitionState* definition : all) {
    for (const auto& [key, named] : definition->names) names.push_back(named.spelling);
  }
  cause += " is not a path or a field name" + (own_.empty() ? "" : " of " + list_own());
  const std::string nearest =
      path.find_first_of("/-.[") == std::string_view::npos ? suggest(path, names) : "";
  for (std::size_t index = 0; nearest.empty() && index < flaws.size(); ++index) {
    cause += (index == 0 ? ": " : "; ") + flaws[index];
  }
  throw std::invalid_argument(cause + nearest);
}

std::vector<const DefinitionState*> Repertoire::candidates() const {
  std::vector<const DefinitionState*> all;
  all.reserve(own_.size());
  for (const Marked* marked : own_) all.push_back(&FieldAccess::of(marked->second));
  if (!may_inherit_) return all;
  for (const auto& [mark, definition] : *catalogue_) all.push_back(&FieldAccess::of(definition));
  return all;
}

std::string Repertoire::list_own() const {
  std::string list;
  for (const Marked* marked : own_) list += (list.empty() ? "" : ", ") + marked->second.name();
  return list;
}

}  // namespace segue::detail
