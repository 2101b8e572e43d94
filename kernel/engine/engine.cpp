#include <segue/engine.hpp>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/engine/core.hpp"
#include "kernel/engine/desk.hpp"
#include "kernel/engine/drawing.hpp"
#include "kernel/engine/reload.hpp"
#include "kernel/engine/steering.hpp"
#include "kernel/host/inlet.hpp"
#include "kernel/host/outlets.hpp"

namespace segue {
namespace {

template <class Wanted, class Point>
Wanted& driver_of(const Named& named, const Point* point, std::string_view kind) {
  auto* driver = point != nullptr ? dynamic_cast<Wanted*>(point->driver()) : nullptr;
  if (driver != nullptr) return *driver;
  throw std::invalid_argument(named.planned.usable ? text::join(named.name(), " is not ", kind)
                                                   : named.name() + " could not be configured");
}

}  // namespace

std::vector<Problem> check(const Topology& topology, const EngineOptions& options) {
  return make_plan(topology.declarations(), options).problems;
}

Engine::Engine(Topology topology, EngineOptions options) {
  Plan plan = make_plan(topology.declarations(), options);
  if (!plan.can_run ||
      (!plan.problems.empty() && options.bad_components == BadComponents::refuse)) {
    throw SetupError(std::move(plan.problems));
  }
  core_ = std::make_unique<Core>(topology.declarations(), std::move(plan), std::move(options));
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;

Engine::~Engine() {
  if (core_) core_->close();  // While callbacks that use this engine still can.
}

Producer Engine::producer(std::string_view inlet) {
  const std::shared_ptr<Assembly> assembly = core_->assembly();
  const Named& named = assembly->find_point(inlet);
  return driver_of<Inlet>(named, named.input.get(), "an inlet").open_producer();
}

Consumer Engine::consumer(std::string_view outlet) {
  const std::shared_ptr<Assembly> assembly = core_->assembly();
  const Named& named = assembly->find_point(outlet);
  const auto* output =
      named.lines.empty() ? nullptr : static_cast<Output*>(named.lines[0].stage.get());
  return driver_of<ConsumerOutlet>(named, output, "an outlet without a callback").open_consumer();
}

std::size_t Engine::poll(std::chrono::nanoseconds wait) {
  forbid_on_worker("Engine::poll");
  if (core_->commons.options.threads != Threads::none) {
    throw std::logic_error("Engine::poll is for an engine made with Threads::none");
  }
  return core_->poll(wait);
}

bool Engine::drain(std::chrono::nanoseconds timeout) {
  forbid_on_worker("Engine::drain");
  return core_->drain(timeout);
}

std::optional<std::chrono::nanoseconds> Engine::time_to_next_timer() const {
  if (core_->commons.options.threads != Threads::none) {
    throw std::logic_error("Engine::time_to_next_timer is for an engine made with Threads::none");
  }
  Ticks next = never;
  for (const auto& worker : core_->crew.workers()) next = std::min(next, worker->timers().next());
  if (next == never) return std::nullopt;
  Clock& clock = core_->crew.workers()[0]->clock();
  return clock.duration(std::max<Ticks>(next - clock.now(), 0));
}

void Engine::start(std::string_view component, Unresolved unresolved) {
  forbid_on_worker("Engine::start");
  steering::start(*core_, component, unresolved);
}

void Engine::stop(std::string_view component) {
  forbid_on_worker("Engine::stop");
  steering::stop(*core_, component);
  core_->deliver_events();
}

void Engine::set_throttle(std::string_view point, Direction direction,
                          const ThrottleOptions& throttle) {
  forbid_on_worker("Engine::set_throttle");
  steering::set_throttle(*core_, point, direction, throttle);
}

void Engine::set_priority(std::string_view route, Priority priority) {
  forbid_on_worker("Engine::set_priority");
  steering::set_priority(*core_, route, priority);
}

void Engine::reload(Topology topology) {
  forbid_on_worker("Engine::reload");
  segue::reload(*core_, topology.declarations());
  core_->deliver_events();
}

std::size_t Engine::stop() {
  forbid_on_worker("Engine::stop");
  const std::size_t left_over = core_->stop();
  core_->deliver_events();
  return left_over;
}

bool Engine::has_failed() const { return core_->has_store_failed(); }

Status Engine::status() const {
  const std::shared_ptr<Assembly> assembly = core_->assembly();
  Status status;
  for (const Named& point : assembly->points) status.points.push_back(assembly->status_of(point));
  for (const Named& route : assembly->routes) status.routes.push_back(assembly->status_of(route));
  const Clock clock(core_->commons.options.clock);
  status.uptime = clock.duration(clock.last() - core_->started);
  status.workers = core_->crew.status(clock);
  if (core_->store != nullptr) status.store = core_->store->status();
  status.error_queue_size =
      status.store ? status.store->failed : core_->commons.errors.shelf.size();
  status.hold_queue_size = status.store ? status.store->held : core_->commons.held.shelf.size();
  for (const Orphan& orphan : assembly->orphans) {
    if (orphan.size.value() > 0) status.orphans.push_back({orphan.name, orphan.size.value()});
  }
  return status;
}

ComponentStatus Engine::status(std::string_view component) const {
  const std::shared_ptr<Assembly> assembly = core_->assembly();
  return assembly->status_of(assembly->find(component));
}

std::vector<perf::CpuCounts> Engine::cpu_counts() const { return core_->crew.cpu_counts(); }

std::vector<std::string> Engine::uses(std::string_view point) const {
  const std::shared_ptr<Assembly> assembly = core_->assembly();
  names::take_kind(point);
  return assembly->uses_of(assembly->find_point(point));
}

std::vector<ConnectionStatus> Engine::connections(std::string_view point) const {
  forbid_on_worker("Engine::connections");
  return steering::connections(*core_, point);
}

Graph Engine::graph() const { return Drawing(core_->assembly()->plan).graph; }

MessageId Engine::inject(std::string_view component, Direction direction, std::string_view body,
                         std::span<const Property> properties) {
  forbid_on_worker("Engine::inject");
  return steering::inject(*core_, component, direction, body, properties);
}

Queue Engine::errors() const { return Queue(Queue::Desk::of(*core_, core_->commons.errors)); }
Queue Engine::held() const { return Queue(Queue::Desk::of(*core_, core_->commons.held)); }

Queue Engine::queue(std::string_view component) const {
  return Queue(Queue::Desk::of(*core_, component));
}

void Engine::backup(const std::filesystem::path& directory) const {
  forbid_on_worker("Engine::backup");
  if (core_->store == nullptr) {
    throw std::logic_error("this engine keeps its messages in memory, so there is nothing to copy");
  }
  core_->store->backup(directory);
}

}  // namespace segue
