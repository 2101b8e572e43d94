#include "kernel/engine/field_plan.hpp"

#include <map>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/fields/repertoire.hpp"

namespace segue {
namespace {

/// For each route, whether another can send it messages.
std::vector<bool> find_heirs(const Plan& plan) {
  std::vector<bool> may_inherit(plan.routes.size());
  for (const Plan::Point& point : plan.points) {
    if (!point.is_router && !point.passes_on) continue;
    for (const std::size_t route : point.routes) may_inherit[route] = true;
  }
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    if (std::ranges::any_of(plan.routes[route].steps, &Plan::Step::is_entered)) {
      may_inherit[route] = true;
    }
  }
  return may_inherit;
}

}  // namespace

void plan_fields(Plan& plan, const Declarations& declarations) {
  const std::vector<bool> may_inherit = find_heirs(plan);
  std::map<std::string, std::shared_ptr<Catalogue>> catalogues;
  for (std::size_t index = 0; index < plan.routes.size(); ++index) {
    const RouteDeclaration& declared = declarations.routes[index];
    if (!declared.finder) continue;
    std::shared_ptr<Catalogue>& catalogue = catalogues[names::folded(declared.locker)];
    if (!catalogue) catalogue = std::make_shared<Catalogue>();
    std::vector<const Marked*> own;
    for (const Definition& definition : declared.definitions) {
      const std::string mark =
          text::join("#", names::folded(declared.locker), "/", definition.name());
      own.push_back(&*catalogue->emplace(mark, definition).first);
      if (is_same(own.back()->second, definition)) continue;
      plan.blame(plan.routes[index], declared.origin,
                 {"definitions",
                  "two definitions of this locker are named " + text::quote(definition.name())});
    }
    plan.routes[index].repertoire =
        std::make_shared<const detail::Repertoire>(catalogue, std::move(own), may_inherit[index]);
  }

  for (std::size_t index = 0; index < plan.routes.size(); ++index) {
    Plan::Route& route = plan.routes[index];
    // Without its definitions, every field would be reported as well.
    if (std::ranges::contains(route.unread_settings, "definitions")) continue;
    for (const auto& [field, origin] : declarations.routes[index].fields) {
      try {
        detail::FieldState trial{field.definitions(), field.path()};
        route.repertoire->compile(trial);
      } catch (const std::invalid_argument& error) {
        plan.blame(route, origin, {.cause = error.what()});
      }
    }
  }
}

void bind_fields(const Plan::Route& planned, const RouteDeclaration& declared) {
  if (!declared.finder) return;
  FieldAccess::of(*declared.finder) = *planned.repertoire;
  for (const auto& [field, origin] : declared.fields) {
    planned.repertoire->compile(FieldAccess::of(field));
  }
}

}  // namespace segue
