#include "kernel/engine/desk.hpp"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <segue/text.hpp>
#include <segue/topology.hpp>

#include "kernel/engine/shelves.hpp"
#include "kernel/store/backlog.hpp"

namespace segue {
namespace {

/// How long a change waits for a disk that is full.
constexpr std::chrono::seconds patience_when_full{2};

/// A position is the number of its drawer, and below that its place there.
constexpr unsigned drawer_shift = 44;

/// A name as an operator gives it, for a component that may be gone.
class Reference {
 public:
  explicit Reference(std::string_view name)
      : kind_(names::take_kind(name)),
        folded_(names::folded(names::absolute(Topology::main_locker, name))) {}

  [[nodiscard]] bool means(ComponentKind kind, std::string_view name) const {
    return kind_.value_or(kind) == kind && names::folded(name) == folded_;
  }
  [[nodiscard]] bool is_ambiguous(Assembly& assembly) const {
    return !kind_ && assembly.recall(ComponentKind::route, folded_) != nullptr &&
           assembly.recall(ComponentKind::point, folded_) != nullptr;
  }

 private:
  std::optional<ComponentKind> kind_;
  std::string folded_;
};

bool has_value(const Message& message, const std::pair<std::string, std::string>& wanted) {
  return std::ranges::any_of(message.properties(), [&](const Property& property) {
    return property.key.name() == wanted.first && property.value == wanted.second;
  });
}

bool matches(const QueuedMessage& entry, const Selection& selection) {
  return entry.time >= selection.since && entry.time < selection.before &&
         entry.cause.contains(selection.cause_contains) &&
         entry.message.body().contains(selection.body_contains) &&
         std::ranges::all_of(
             selection.properties,
             [&](const auto& wanted) { return has_value(entry.message, wanted); }) &&
         (!selection.accepts || selection.accepts(entry));
}

Orphan* find_orphan(std::deque<Orphan>& orphans, std::string_view name) {
  const Reference wanted(name);
  const auto found = std::ranges::find_if(orphans, [&](const Orphan& orphan) {
    const StoredName its = StoredName::parse(orphan.name);
    return wanted.means(its.kind, its.component);
  });
  return found != orphans.end() ? &*found : nullptr;
}

}  // namespace

std::shared_ptr<Queue::Desk> Queue::Desk::of(Engine::Core& core, Aside& aside) {
  return std::make_shared<Desk>(core, &aside, "");
}

std::shared_ptr<Queue::Desk> Queue::Desk::of(Engine::Core& core, std::string_view component) {
  auto desk = std::make_shared<Desk>(core, nullptr, component);
  std::ignore = desk->opened();
  return desk;
}

Queue::Desk Queue::Desk::on(Worker& worker) const {
  Desk desk = *this;
  desk.worker_ = &worker;
  return desk;
}

Queue::Desk Queue::Desk::opened() const {
  Desk desk = *this;
  desk.assembly_ = core_.assembly();
  if (aside_ != nullptr) return desk;
  Orphan* orphan = find_orphan(desk.assembly_->orphans, name_);
  const Named* named = nullptr;
  try {
    named = &desk.assembly_->find(name_);
  } catch (const std::invalid_argument&) {
    if (orphan == nullptr) throw;
  }
  if (named != nullptr && !named->lines.empty()) {
    desk.named_ = named;
  } else if (orphan != nullptr) {
    desk.orphan_ = orphan;
  } else {
    throw std::invalid_argument(named->name() +
                                " has no queue; messages wait at routes and outputs");
  }
  return desk;
}

std::vector<Queue::Desk::Drawer> Queue::Desk::drawers() {
  std::vector<Drawer> found;
  const auto add_stored = [&](const Labels& labels, Worker& worker,
                              const std::function<void(std::size_t)>& count) {
    for (const Label label : labels.all()) {
      found.push_back(
          {std::make_shared<StoredShelf>(*core_.store, label, *assembly_, count), &worker});
    }
  };
  if (aside_ != nullptr && core_.store != nullptr) {
    add_stored({.rest = {aside_->label}}, *worker_, [](std::size_t /*taken*/) {});
  } else if (aside_ != nullptr) {
    found.push_back({std::shared_ptr<Shelf>(std::shared_ptr<void>(), &aside_->shelf), worker_});
  } else if (orphan_ != nullptr) {
    add_stored(orphan_->labels, *worker_,
               [this](std::size_t taken) { orphan_->size.subtract(taken); });
  } else if (core_.store != nullptr) {
    for (const Line& line : named_->lines) {
      add_stored(
          line.labels, line.stage->worker(),
          [backlog = line.stage->backlog()](std::size_t taken) { backlog->withdraw(taken); });
    }
  } else {
    forbid_on_worker("Listing a queue in memory");
    const auto lock = core_.keep_as_it_is();
    found.resize(named_->lines.size());
    core_.crew.ask_all([&](Worker& worker) {
      for (std::size_t index = 0; index < found.size(); ++index) {
        Stage& stage = *named_->lines[index].stage;
        if (&stage.worker() == &worker) {
          found[index] = {std::make_shared<StageShelf>(stage), &worker};
        }
      }
      return true;
    });
  }
  return found;
}

void Queue::Desk::walk(const Selection& selection, Purpose purpose,
                       const std::function<void(const Drawer&, Page)>& visit) {
  const std::unordered_set<MessageId> ids(selection.ids.begin(), selection.ids.end());
  const Reference component(selection.component);
  if (component.is_ambiguous(*assembly_)) {
    std::ignore = assembly_->find(selection.component);
  }
  bool has_met_component = selection.component.empty();
  const auto is_unwanted = [&](const QueuedMessage& entry) {
    const bool is_there =
        selection.component.empty() || component.means(entry.kind, entry.component);
    has_met_component |= is_there;
    return !is_there || !matches(entry, selection);
  };

  // All ends are fixed first, so that a message which is sent on and comes back is not met again.
  const std::vector<Drawer> all = drawers();
  std::vector<std::uint64_t> ends;
  ends.reserve(all.size());
  for (const Drawer& drawer : all) ends.push_back(drawer.shelf->end());

  std::size_t wanted = ids.empty() ? selection.limit : std::min(selection.limit, ids.size());
  for (std::uint64_t index = selection.from >> drawer_shift; index < all.size(); ++index) {
    const std::uint64_t base = index << drawer_shift;
    Shelf::Cursor cursor{
        std::max(selection.from, base) - base, ends[index], ids, purpose == Purpose::changing,
        purpose == Purpose::reading && selection.skips_bodies && selection.body_contains.empty()};
    while (wanted > 0 && cursor.next < cursor.end) {
      std::vector<QueuedMessage> page = all[index].shelf->read(cursor);
      std::erase_if(page, is_unwanted);
      const Page chosen = Page(page).first(std::min(page.size(), wanted));
      wanted -= chosen.size();
      if (purpose == Purpose::reading) {
        for (QueuedMessage& entry : chosen) entry.position += base;
      }
      if (!chosen.empty()) visit(all[index], chosen);
    }
  }
  // The name may be misspelt.
  if (!has_met_component) std::ignore = assembly_->find(selection.component);
}

void Queue::Desk::read(const Selection& selection, const std::function<void(Page)>& visit) const {
  opened().walk(selection, Purpose::reading,
                [&](const Drawer& /*drawer*/, Page page) { visit(page); });
}

Crew::Deadline Queue::Desk::deadline() const {
  return deadline_after(core_.is_out_of_space() ? patience_when_full : Engine::Core::patience);
}

/// The main track has what operators send on, and the exit track what they take out.
bool Queue::Desk::flush(Effect effect) {
  const bool is_main_safe = core_.flush(Track::main, deadline());
  return core_.flush(Track::exit, deadline()) && (is_main_safe || effect == Effect::only_removes);
}

void Queue::Desk::await_rest(Effect effect) {
  const auto lock = core_.keep_running();
  Engine::Core::Parts stages;
  if (named_ != nullptr) {
    for (const Line& line : named_->lines) stages.push_back(line.stage.get());
  }
  if (!core_.ask(stages, std::not_fn(&Component::is_running))) {
    throw std::logic_error(named_->name() + " is running; stop it before changing its queue");
  }
  const auto are_at_rest = [&] {
    return core_.ask(stages,
                     [](Component& part) { return static_cast<Stage&>(part).is_at_rest(); });
  };
  if ((effect != Effect::only_removes && core_.is_out_of_space()) ||
      !core_.crew.work_until(deadline(), are_at_rest) || !flush(effect)) {
    throw std::runtime_error("the disk is full or does not answer, so nothing was changed");
  }
}

std::size_t Queue::Desk::change(const Selection& selection, Effect effect,
                                const std::function<Action(Page)>& prepare) const {
  forbid_on_worker("Changing a queue");
  const std::scoped_lock turn(core_.operator_mutex);
  return opened().make_change(selection, effect, prepare);
}

std::size_t Queue::Desk::make_change(const Selection& selection, Effect effect,
                                     const std::function<Action(Page)>& prepare) {
  await_rest(effect);
  const bool is_all_within_reach =
      named_ == nullptr || !core_.is_out_of_space() || core_.flush(Track::main, deadline());
  std::size_t changed = 0;
  const auto change_page = [&](const Drawer& drawer, Page page) {
    const Action action = prepare(page);
    const auto lock = core_.keep_running();
    core_.crew.ask_all([&](Worker& worker) {
      if (&worker == drawer.worker) action(worker, *drawer.shelf);
      return true;
    });
    if (!flush(effect)) {
      throw std::runtime_error(text::join("the disk is full or does not answer, so the change to ",
                                          page.size(), " messages is not yet safe"));
    }
    changed += page.size();
  };
  try {
    walk(selection, Purpose::changing, change_page);
    const bool has_all =
        changed == selection.limit || (changed > 0 && changed == selection.ids.size());
    if (!has_all && !is_all_within_reach && assembly_->status_of(*named_).queued > 0) {
      throw std::runtime_error(
          "the disk is full, so any that are on their way to this queue could not be reached; try "
          "again once there is room");
    }
  } catch (const std::exception& error) {
    if (changed == 0) throw;
    throw std::runtime_error(
        text::join(changed, " messages were dealt with, and then: ", error.what()));
  }
  return changed;
}

}  // namespace segue
