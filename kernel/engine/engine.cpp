#include <segue/engine.hpp>

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/engine/assembly.hpp"
#include "kernel/engine/crew.hpp"
#include "kernel/engine/plan.hpp"
#include "kernel/host/inlet.hpp"
#include "kernel/host/outlets.hpp"

namespace segue {
namespace {

using namespace std::chrono_literals;

/// How long a stop waits, at the least, for peers to take the acknowledgements that they are owed.
constexpr auto farewell_time = 1s;

/// How long a drain waits, at the least, for a worker to say whether it is done.
constexpr auto answer_time = 100ms;

void forbid_on_worker(std::string_view call) {
  if (Worker::is_calling()) {
    throw std::logic_error(
        text::join("Engine::", call, " cannot be called by a filter or callback"));
  }
}

template <class Wanted, class Point>
Wanted& driver_of(const Assembly::Named& named, std::string_view kind) {
  auto* point = named.parts.empty() ? nullptr : dynamic_cast<Point*>(named.parts[0]);
  auto* driver = point != nullptr ? dynamic_cast<Wanted*>(point->driver()) : nullptr;
  if (driver != nullptr) return *driver;
  throw std::invalid_argument(named.usable ? text::join(named.name, " is not ", kind)
                                           : named.name + " could not be configured");
}

}  // namespace

class Engine::Core {
 public:
  Core(Declarations& declarations, const Plan& plan, EngineOptions options)
      : commons(std::move(options), plan.workers),
        crew(commons, plan.workers),
        assembly(declarations, plan, crew.workers()) {
    for (const Problem& problem : plan.problems) {
      report(Severity::error, to_string(problem) + " (skipped)");
    }
    try {
      crew.launch(plan.cpus);
      order([](const Assembly::Holdings& own) {
        for (const auto& output : own.outputs) output->start();
        for (const auto& route : own.routes) route->start();
        for (const auto& input : own.inputs) input->start();
      });
    } catch (...) {
      stop();
      throw;
    }
  }
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core() { close(); }

  /// After this, no filter or callback runs.
  void close() noexcept {
    stop();
    commons.events.close();
  }

  std::size_t poll(std::chrono::nanoseconds wait) { return stopped_ ? 0 : crew.poll(wait); }

  bool drain(std::chrono::nanoseconds timeout) {
    const Crew::Deadline deadline = deadline_after(timeout);
    bool drained = false;
    crew.work_until(deadline, [&] {
      // Held for each look only, so that a long drain does not hold up a stop.
      const std::shared_lock lock(lifecycle_);
      drained = stopped_ ? left_over_ == 0 : is_drained(deadline);
      return drained || stopped_;
    });
    return drained;
  }

  void steer(std::string_view name, void (Component::*action)()) {
    const Assembly::Named& named = assembly.find(name);
    if (!named.usable) throw std::invalid_argument(named.name + " could not be configured");
    const std::shared_lock lock(lifecycle_);
    if (stopped_) throw std::logic_error("the engine has stopped");
    crew.ask_all([&](Worker& worker) {
      for (Component* part : named.parts) {
        if (&part->worker() == &worker) (part->*action)();
      }
      return true;
    });
  }

  std::size_t stop() {
    const std::scoped_lock lock(lifecycle_);
    if (stopped_) return left_over_;
    const Crew::Deadline deadline = deadline_after(commons.options.stop_timeout);
    order([](const Assembly::Holdings& own) {
      for (const auto& input : own.inputs) {
        if (input->driver() != nullptr && !input->driver()->wind_down()) input->stop();
      }
    });
    crew.work_until(deadline, [&] { return is_drained(deadline); });
    order([](const Assembly::Holdings& own) {
      for (const auto& input : own.inputs) input->stop();
      for (const auto& route : own.routes) route->stop();
      for (const auto& output : own.outputs) output->stop();
    });
    close_drivers();
    crew.dismiss();
    sweep();
    stopped_ = true;
    if (commons.options.threads == Threads::none) commons.events.deliver();
    return left_over_;
  }

  Commons commons;
  Crew crew;
  Assembly assembly;

 private:
  void order(const std::function<void(const Assembly::Holdings&)>& action) {
    crew.ask_all([&](Worker& worker) {
      action(assembly.of(worker));
      return true;
    });
  }

  /// A callback may send to another inlet while the workers answer one by one. Then more has been
  /// admitted by the second round of answers than before the first.
  bool is_drained(Crew::Deadline deadline) {
    const auto is_empty = [this](Worker& worker) {
      return std::ranges::all_of(assembly.of(worker).inputs, &Input::is_drained);
    };
    deadline = std::max(deadline, deadline_after(answer_time));
    const std::uint64_t before = admitted();
    return crew.ask_all(is_empty, deadline) && crew.ask_all(is_empty, deadline) &&
           admitted() == before;
  }

  std::uint64_t admitted() const {
    std::uint64_t messages = 0;
    for (const auto& worker : crew.workers()) {
      for (const auto& input : assembly.of(*worker).inputs) messages += input->admitted();
    }
    return messages;
  }

  void close_drivers() {
    const auto has_said_farewell = [this](Worker& worker) {
      return std::ranges::none_of(assembly.of(worker).inputs, [](const auto& input) {
        return input->driver() != nullptr && input->driver()->is_closing();
      });
    };
    crew.work_until(deadline_after(farewell_time), [&] { return crew.ask_all(has_said_farewell); });
    crew.ask_all([this](Worker& worker) {
      const auto close = [](const auto& point) {
        if (point->driver() != nullptr) point->driver()->close();
      };
      std::ranges::for_each(assembly.of(worker).inputs, close);
      std::ranges::for_each(assembly.of(worker).outputs, close);
      worker.close_io();
      return true;
    });
  }

  /// Moves what is still in the engine to the error queue, the furthest along first.
  void sweep() {
    while (!crew.ask_all([](Worker& worker) { return worker.flush_crossings() == 0; })) {
    }
    const auto abandon = [this](const Component& component, Batch queue) {
      if (queue.empty()) return;
      left_over_ += queue.size();
      report(Severity::error, text::join(component.name(), ": ", queue.size(),
                                         " messages were still waiting when the engine stopped"));
      while (!queue.empty()) {
        commons.errors.add({.message = queue.pop(),
                            .component = component.name(),
                            .cause = "the engine stopped before this message was delivered"});
      }
    };
    order([&](const Assembly::Holdings& own) {
      for (const auto& output : own.outputs) abandon(*output, output->abandon());
    });
    order([&](const Assembly::Holdings& own) {
      for (const auto& route : own.routes) abandon(*route, route->abandon());
    });
    order([&](const Assembly::Holdings& own) {
      for (const auto& input : own.inputs) {
        Batch unadmitted;
        if (input->driver() != nullptr) input->driver()->sweep(unadmitted);
        abandon(*input, std::move(unadmitted));
      }
    });
  }

  void report(Severity severity, std::string text) {
    commons.events.send(crew.workers().size(), {.severity = severity, .text = std::move(text)});
  }

  std::shared_mutex lifecycle_;  // Held alone by stop(), and shared by calls that need the workers.
  std::atomic<bool> stopped_ = false;
  std::size_t left_over_ = 0;
};

std::vector<Problem> check(const Topology& topology, const EngineOptions& options) {
  return make_plan(topology.declarations(), options).problems;
}

Engine::Engine(Topology topology, EngineOptions options) {
  Plan plan = make_plan(topology.declarations(), options);
  if (!plan.can_run ||
      (!plan.problems.empty() && options.bad_components == BadComponents::refuse)) {
    throw SetupError(std::move(plan.problems));
  }
  core_ = std::make_unique<Core>(topology.declarations(), plan, std::move(options));
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;

Engine::~Engine() {
  if (core_) core_->close();  // While callbacks that use this engine still can.
}

Producer Engine::producer(std::string_view inlet) {
  return driver_of<Inlet, Input>(core_->assembly.find_point(inlet), "an inlet").open_producer();
}

Consumer Engine::consumer(std::string_view outlet) {
  return driver_of<ConsumerOutlet, Output>(core_->assembly.find_point(outlet),
                                           "an outlet without a callback")
      .open_consumer();
}

std::size_t Engine::poll(std::chrono::nanoseconds wait) {
  forbid_on_worker("poll");
  if (core_->commons.options.threads != Threads::none) {
    throw std::logic_error("Engine::poll is for an engine made with Threads::none");
  }
  return core_->poll(wait);
}

bool Engine::drain(std::chrono::nanoseconds timeout) {
  forbid_on_worker("drain");
  return core_->drain(timeout);
}

void Engine::start(std::string_view component) {
  forbid_on_worker("start");
  core_->steer(component, &Component::start);
}

void Engine::stop(std::string_view component) {
  forbid_on_worker("stop");
  core_->steer(component, &Component::stop);
}

std::size_t Engine::stop() {
  forbid_on_worker("stop");
  return core_->stop();
}

Status Engine::status() const {
  const Assembly& assembly = core_->assembly;
  Status status;
  for (const auto& point : assembly.named_points()) {
    status.points.push_back(assembly.status_of(point));
  }
  for (const auto& route : assembly.named_routes()) {
    status.routes.push_back(assembly.status_of(route));
  }
  for (const auto& worker : core_->crew.workers()) status.workers.emplace_back() += worker->work();
  status.error_queue_size = core_->commons.errors.size();
  return status;
}

ComponentStatus Engine::status(std::string_view component) const {
  return core_->assembly.status_of(core_->assembly.find(component));
}

std::vector<FailedMessage> Engine::errors() const { return core_->commons.errors.copy(); }
std::vector<FailedMessage> Engine::take_errors() { return core_->commons.errors.take(); }

}  // namespace segue
