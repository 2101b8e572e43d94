#include "kernel/engine/steering.hpp"

#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/engine/builder.hpp"
#include "kernel/engine/desk.hpp"

namespace segue::steering {
namespace {

/// How long a mere look waits for a worker.
constexpr std::chrono::seconds glance{2};

/// An operator's turn with one component, during which there is no reload and no stop.
struct Turn {
  Turn(Engine::Core& core, std::string_view name)
      : turn(core.operator_mutex),
        running(core.keep_running()),
        assembly(*core.assembly()),
        named(assembly.find(name)) {
    if (!named.planned.usable) {
      throw std::invalid_argument(named.name() + " could not be configured");
    }
  }

  std::scoped_lock<std::mutex> turn;
  std::shared_lock<std::shared_mutex> running;
  Assembly& assembly;
  Named& named;
};

void record(Engine::Core& core) {
  core.flush(Track::main, deadline_after(core.commons.options.stop_timeout));
}

void require_resolved(Engine::Core& core, const Named& route) {
  const MessageId blocker = route.route().standing().blocker;
  if (blocker == 0) return;
  core.require_answers();  // The poll that failed it has then ended.
  if (!core.flush(Track::main, deadline_after(Engine::Core::patience))) {
    throw std::runtime_error(
        "the disk is full or does not answer, so the error queue is not up to date");
  }
  const Queue errors(Queue::Desk::of(core, core.commons.errors));
  if (errors.list({.ids = {blocker}, .component = "route:" + route.name()}).empty()) return;
  throw std::logic_error(
      text::join("message ", blocker, " has stopped ", route.name(),
                 " and is still in the error queue; reprocess, redirect or delete it "
                 "first, or skip it to let the others overtake"));
}

}  // namespace

void start(Engine::Core& core, std::string_view name, Unresolved unresolved) {
  const Turn turn(core, name);
  if (turn.named.kind == ComponentKind::route && unresolved == Unresolved::refuse) {
    require_resolved(core, turn.named);
  }
  turn.named.has_been_started = true;
  core.tell(turn.named.parts(), [](Component& part) {
    part.set_standing({});
    part.start();
  });
  record(core);
}

void stop(Engine::Core& core, std::string_view name) {
  const Turn turn(core, name);
  const std::vector<Component*> parts = turn.named.parts();
  core.stop_gently(parts);
  core.tell(parts, [](Component& part) {
    if (part.state() == State::stopped) part.set_standing({State::stopped});
  });
  record(core);
}

void set_throttle(Engine::Core& core, std::string_view name, Direction direction,
                  const ThrottleOptions& throttle) {
  names::take_kind(name);
  const Turn turn(core, text::join("point:", name));
  const Plan::Point& point = turn.assembly.plan.points[turn.named.index];
  if (const std::vector<Problem> problems = check_throttle(point, direction, throttle);
      !problems.empty()) {
    throw std::invalid_argument(point.name + ": " + problems[0].cause);
  }
  core.require_answers();
  core.crew.hold_still([&] {
    const std::scoped_lock lock(turn.assembly.settings_mutex);
    apply_throttle(turn.named, direction, throttle);
  });
}

void set_priority(Engine::Core& core, std::string_view name, Priority priority) {
  names::take_kind(name);
  const Turn turn(core, text::join("route:", name));
  core.require_answers();
  core.crew.hold_still([&] {
    const std::scoped_lock lock(turn.assembly.settings_mutex);
    turn.named.priority = priority;
    turn.assembly.apply_priorities(core.crew.workers());
  });
}

std::vector<ConnectionStatus> connections(Engine::Core& core, std::string_view name) {
  const auto running = core.keep_running();
  const std::shared_ptr<Assembly> assembly = core.assembly();
  names::take_kind(name);
  const Named& point = assembly->find_point(name);
  if (assembly->plan.points[point.index].is_router || point.parts().empty()) return {};
  // Shared, as the job may outlast the wait for it.
  const auto found = std::make_shared<std::vector<ConnectionStatus>>();
  const auto list = [assembly, found, part = point.parts().back()](const Worker& worker) {
    if (&worker == &part->worker()) *found = part->connections();
    return true;
  };
  if (core.crew.ask_all(list, deadline_after(glance))) return *found;
  throw std::runtime_error("a worker is held up in a filter or callback");
}

MessageId inject(Engine::Core& core, std::string_view name, Direction direction,
                 std::string_view body, std::span<const Property> properties) {
  if (core.store == nullptr) throw std::logic_error("only an engine with a store can do this");
  const Turn turn(core, name);
  const Named& named = turn.named;
  const bool goes_in = named.input && (direction == Direction::in || named.lines.empty());
  const std::vector<Stage*> stages = goes_in ? named.onward : named.entrances();
  if (stages.empty()) throw std::invalid_argument(named.name() + " is not attached to any route");
  if (core.store->state() != StoreState::working || !core.store->can_fit(body.size())) {
    throw std::runtime_error("the disk is nearly full, so nothing was sent");
  }
  Message message = new_message(nullptr, body);
  for (const auto& [key, value] : properties) message.add(key, value);

  MessageId id = 0;
  core.require_answers();
  core.crew.ask_all([&](Worker& worker) {
    if (&worker != &stages[0]->worker()) return true;
    Envelope& envelope = envelope_of(message);
    envelope.id = id = worker.next_id();
    envelope.input = core.commons.stored_input;
    envelope.arrival_ns = worker.arrival_ns();
    worker.ledger().charge(envelope);
    Batch one(std::move(message));
    worker.recorder()->admitted(goes_in ? named.input->label() : stages[0]->label(), one);
    worker.hand_to_each(stages, std::move(one));
    return true;
  });
  if (core.flush(Track::main, deadline_after(Engine::Core::patience))) return id;
  throw std::runtime_error(
      text::join("the disk is full or does not answer, so message ", id, " is not yet safe"));
}

}  // namespace segue::steering
