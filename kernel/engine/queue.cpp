#include <segue/queue.hpp>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/engine/desk.hpp"
#include "kernel/routing/marks.hpp"

namespace segue {
namespace {

using Desk = Queue::Desk;

/// Where an operator sends one message.
struct Errand {
  std::vector<Stage*> stages;
  std::optional<Bookmark> bookmark{};  ///< Then the one stage is a route.
  bool is_anew = false;                ///< It parts with its count of router sends.
};

void run(const Errand& errand, Message&& message, marks::Age age, Worker& worker) {
  Bookmark::remove_from(message, worker);
  marks::renew(message, age, worker);
  if (errand.is_anew) Lineage::begin_anew(envelope_of(message), worker.pool());
  if (!errand.bookmark) return worker.hand_to_each(errand.stages, Batch(std::move(message)));
  auto& route = static_cast<Route&>(*errand.stages[0]);
  route.expect_bookmarks();
  errand.bookmark->put_in(message, worker);
  const bool goes_ahead = errand.bookmark->lead != Bookmark::Lead::arrival;
  worker.hand_for(goes_ahead ? route.under_way_label() : route.label(), route,
                  Batch(std::move(message)));
}

using Aim = std::function<Errand(Assembly&, const QueuedMessage&)>;

std::size_t send(const Desk& desk, const Selection& selection, const Aim& aim) {
  return desk.change(selection, Desk::Effect::needs_room, [&](Desk::Page page) -> Desk::Action {
    Assembly& assembly = *desk.core().assembly();
    const marks::Age age = assembly.has_max_age ? marks::Age::limited : marks::Age::ignored;
    std::vector<Errand> errands;
    errands.reserve(page.size());
    for (const QueuedMessage& entry : page) errands.push_back(aim(assembly, entry));
    return [page, age, errands = std::move(errands)](Worker& worker, Shelf& shelf) {
      shelf.take(worker, page);
      for (std::size_t index = 0; index < page.size(); ++index) {
        run(errands[index], std::move(page[index].message), age, worker);
      }
    };
  });
}

[[noreturn]] void refuse(const QueuedMessage& entry, const std::string& place) {
  throw std::invalid_argument(
      text::join("message ", entry.message.id(), " belongs to ", place, "; redirect it instead"));
}

Errand to_routes_of(Assembly& assembly, const std::string& point, const QueuedMessage& entry) {
  const Named* named = assembly.recall(ComponentKind::point, point);
  if (named == nullptr || named->onward.empty()) {
    refuse(entry, point + ", which is gone, is no input, or leads nowhere");
  }
  return {named->onward};
}

Errand back_to_its_place(Assembly& assembly, const QueuedMessage& entry, Bookmark::Place place) {
  if (entry.kind == ComponentKind::point && entry.filter == input_side) {
    return to_routes_of(assembly, entry.component, entry);
  }
  const Named* named = assembly.recall(entry.kind, entry.component);
  if (named == nullptr || named->entrances().empty()) {
    refuse(entry, entry.component + ", which is gone or leads nowhere");
  }
  Errand errand{named->entrances()};
  if (entry.kind == ComponentKind::point) return errand;
  if (!entry.filter.empty()) {
    if (named->planned.usable && named->route().find_step(entry.filter) == nullptr) {
      refuse(entry, text::join("the filter ", text::quote(entry.filter), ", which ", named->name(),
                               " no longer has"));
    }
    errand.bookmark = {.place = place, .name = entry.filter};
  }
  if (named->route().standing().blocker == entry.message.id()) {
    errand.bookmark = errand.bookmark.value_or(Bookmark());
    errand.bookmark->lead = Bookmark::Lead::repaired;
  }
  return errand;
}

}  // namespace

std::vector<QueuedMessage> Queue::list(const Selection& selection) const {
  std::vector<QueuedMessage> all;
  list(selection, [&all](QueuedMessage entry) { all.push_back(std::move(entry)); });
  return all;
}

void Queue::list(const Selection& selection,
                 const std::function<void(QueuedMessage)>& visit) const {
  desk_->read(selection, [&visit](Desk::Page page) {
    for (QueuedMessage& entry : page) visit(std::move(entry));
  });
}

std::size_t Queue::edit(const Selection& selection, const std::function<void(Message&)>& change) {
  return desk_->change(selection, Desk::Effect::needs_room, [&](Desk::Page page) -> Desk::Action {
    for (QueuedMessage& entry : page) {
      const MessageId id = entry.message.id();
      const Message before = entry.message.copy();
      change(entry.message);
      if (!entry.message || entry.message.id() != id) {
        throw std::invalid_argument("an edit must change its message in place");
      }
      if (entry.message.body() != before.body()) rematch(entry.message);
    }
    return [page](Worker& worker, Shelf& shelf) { shelf.replace(worker, page); };
  });
}

std::size_t Queue::resume(const Selection& selection) {
  if (desk_->aside() == nullptr) {
    throw std::logic_error("these messages are in their queue already; start its route or output");
  }
  const bool is_held = desk_->aside() == &desk_->core().commons.held;
  const Aim aim = [is_held](Assembly& assembly, const QueuedMessage& entry) {
    return back_to_its_place(assembly, entry,
                             is_held ? Bookmark::Place::after_filter : Bookmark::Place::at_filter);
  };

  // One that has stopped a route is queued by that route's worker, so no start can overtake it.
  Selection rest = selection;
  const std::shared_ptr<Assembly> assembly = desk_->core().assembly();
  for (const Named& route : assembly->routes) {
    const MessageId blocker = is_held ? 0 : route.route().standing().blocker;
    if (blocker == 0 || (!rest.ids.empty() && !std::ranges::contains(rest.ids, blocker))) continue;
    Selection one = rest;
    one.ids = {blocker};
    rest.limit -= send(desk_->on(route.route().worker()), one, aim);
  }
  return selection.limit - rest.limit + send(*desk_, rest, aim);
}

std::size_t Queue::reinject(const Selection& selection) {
  return send(*desk_, selection, [](Assembly& assembly, const QueuedMessage& entry) {
    return Errand{.stages = to_routes_of(assembly, entry.input, entry).stages, .is_anew = true};
  });
}

std::size_t Queue::redirect(const Selection& selection, std::string_view component) {
  const auto entrances = [component](Assembly& assembly) {
    const Named& named = assembly.find(component);
    if (named.entrances().empty()) {
      throw std::invalid_argument(named.name() + " is not attached to any route");
    }
    return named.entrances();
  };
  std::vector<Stage*> stages = entrances(*desk_->core().assembly());
  bool is_certain = false;  // A reload may come before the change begins.
  return send(*desk_, selection, [&](Assembly& assembly, const QueuedMessage& /*entry*/) {
    if (!std::exchange(is_certain, true)) stages = entrances(assembly);
    return Errand{stages};
  });
}

std::size_t Queue::remove(const Selection& selection) {
  return desk_->change(selection, Desk::Effect::only_removes, [](Desk::Page page) -> Desk::Action {
    return [page](Worker& worker, Shelf& shelf) {
      shelf.take(worker, page);
      if (worker.recorder() == nullptr) return;
      for (const QueuedMessage& entry : page) {
        worker.recorder()->finished(0, entry.message.id(), Ending::deleted);
      }
    };
  });
}

}  // namespace segue
