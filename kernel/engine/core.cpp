#include "kernel/engine/core.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "kernel/engine/binding.hpp"
#include "kernel/engine/builder.hpp"
#include "kernel/engine/startup.hpp"

namespace segue {
namespace {

using namespace std::chrono_literals;

/// How long a stop waits, at the least, for peers to take the acknowledgements that they are owed.
constexpr auto farewell_time = 1s;

/// How long a drain waits, at the least, for a worker to say whether it is done.
constexpr auto answer_time = 100ms;

/// Messages that are read back are bounded by what stages ask for, and need no budget of their own.
constexpr std::size_t boundless = std::size_t{1} << 60;

template <class Visit>
void for_each_component(const Assembly::Holdings& own, Visit visit) {
  for (Input* input : own.inputs) visit(*input);
  for (Route* route : own.routes) visit(*route);
  for (Output* output : own.outputs) visit(*output);
}

void halt_all(const Assembly::Holdings& own) {
  for_each_component(own, [](Component& each) { each.halt("the store failed"); });
  for (Input* input : own.inputs) {  // So that no host thread waits for ever.
    if (input->driver() != nullptr && input->driver()->wind_down()) input->driver()->close();
  }
}

}  // namespace

void forbid_on_worker(std::string_view call) {
  if (Worker::is_calling()) {
    throw std::logic_error(text::join(call, " cannot be called by a filter or callback"));
  }
}

Engine::Core::Core(Declarations& declarations, Plan plan, EngineOptions options)
    : commons(std::move(options), plan.workers), crew(commons, plan.workers), store(open_store()) {
  for (const Problem& problem : plan.problems) {
    report(Severity::error, to_string(problem) + " (skipped)");
  }
  Legacy legacy = store != nullptr ? Legacy::of(*store) : Legacy();
  assemble(declarations, std::move(plan), legacy);
  try {
    if (store != nullptr) store->start();
    commons.has_launched = true;
    crew.launch(assembly_->plan.cpus);
    const std::scoped_lock turn(operator_mutex);
    start_up(*this, *assembly_);
  } catch (...) {
    stop();
    throw;
  }
}

std::shared_ptr<Assembly> Engine::Core::assembly() const {
  const std::scoped_lock lock(assembly_mutex_);
  return assembly_;
}

void Engine::Core::assemble(Declarations& declarations, Plan plan, Legacy& legacy) {
  std::shared_ptr<Assembly> next(new Assembly(std::move(plan)), [this](Assembly* old) {
    const std::scoped_lock lock(assembly_mutex_);
    old_assemblies_.emplace_back(old);
  });
  build(*next, declarations, legacy, assembly_.get(), crew.workers());
  bind(*next, legacy, commons);
  recall_past(*next, legacy);
  for (const Orphan& orphan : next->orphans) {
    report(Severity::warning,
           text::join(orphan.size.value(), " messages wait for ", orphan.name,
                      ", which no longer takes any; name it in another's renamed_from, or redirect "
                      "or delete them"));
  }
  const std::scoped_lock lock(assembly_mutex_);
  assembly_.swap(next);
}

void Engine::Core::dispose_of_old_assemblies() {
  crew.settle_crossings();  // So that no recorder has one of their backlogs left to tend.
  std::vector<std::unique_ptr<Assembly>> old;
  const std::scoped_lock lock(assembly_mutex_);
  old.swap(old_assemblies_);
}

Store* Engine::Core::open_store() {
  const OpenStore open = commons.options.store.value_or(in_memory);
  if (!open) return nullptr;
  const auto& workers = crew.workers();
  const auto tell = [this, sender = workers.size() + 1](Severity severity, std::string text) {
    commons.events.send(sender, {.severity = severity, .text = std::move(text)});
  };
  const auto wake = [&workers] {
    for (const auto& worker : workers) worker->mailbox()->bell().ring();
  };
  const auto halt = [this, &workers] {
    for (const auto& each : workers) {
      each->mailbox()->post([this, &each] { halt_all(holdings(*each)); });
    }
  };
  commons.stored_input = commons.add_input("", boundless, workers[0]->mailbox()->bell());
  commons.store = open({.options = commons.options,
                        .workers = workers.size(),
                        .cpus = commons.unpinned_cpus,
                        .input = commons.stored_input,
                        .report = tell,
                        .wake_workers = wake,
                        .halt_workers = halt});
  // The system's clock may have been set back since the last run.
  *commons.ids = std::max(commons.ids->load(), commons.store->highest_id() + 1);
  commons.errors.label = commons.store->label(Store::errors_name);
  commons.held.label = commons.store->label(Store::held_name);
  for (const auto& worker : workers) worker->record_in(*commons.store);
  return commons.store.get();
}

void Engine::Core::close() noexcept {
  stop();
  commons.events.close();
}

std::size_t Engine::Core::poll(std::chrono::nanoseconds wait) {
  const std::size_t work = stopped_ ? 0 : crew.poll(wait);
  deliver_events();
  return work;
}

bool Engine::Core::drain(std::chrono::nanoseconds timeout) {
  const Crew::Deadline deadline = deadline_after(timeout);
  bool drained = false;
  crew.work_until(deadline, [&] {
    deliver_events();
    const auto lock = keep_as_it_is();  // For each look only, so as not to hold up a stop.
    drained = stopped_ ? left_over_ == 0 && !has_stored_work() : is_drained(deadline);
    return drained || stopped_ || has_store_failed();
  });
  deliver_events();
  return drained;
}

std::shared_lock<std::shared_mutex> Engine::Core::keep_running() {
  auto lock = keep_as_it_is();
  if (stopped_) throw std::logic_error("the engine has stopped");
  if (has_store_failed()) throw std::runtime_error("the store has failed");
  return lock;
}

bool Engine::Core::ask(const Parts& parts, const std::function<bool(Component&)>& holds) {
  return crew.ask_all([&](const Worker& worker) {
    const auto fails = [&](Component* part) { return &part->worker() == &worker && !holds(*part); };
    return std::ranges::count_if(parts, fails) == 0;
  });
}

void Engine::Core::tell(const Parts& parts, const std::function<void(Component&)>& action) {
  ask(parts, [&action](Component& part) {
    action(part);
    return true;
  });
}

void Engine::Core::stop_gently(const Parts& parts) {
  const auto stop_if_done = [](Component& part) {
    const bool is_done = part.wind_down();
    // A route may begin on more at any moment, but an input may have answers to carry.
    if (is_done && part.kind() == ComponentKind::route) part.stop();
    return is_done;
  };
  const Crew::Deadline deadline = deadline_after(commons.options.stop_timeout);
  commons.patience_ends = deadline;
  crew.work_until(deadline, [&] { return ask(parts, stop_if_done); });
  tell(parts, &Component::stop);
  commons.patience_ends = Crew::Deadline::max();
}

void Engine::Core::await_farewells(const Parts& parts) {
  crew.work_until(deadline_after(farewell_time),
                  [&] { return ask(parts, std::not_fn(&Component::is_closing)); });
}

void Engine::Core::require_answers() {
  if (!crew.ask_all([](const Worker& /*worker*/) { return true; }, deadline_after(patience))) {
    throw std::runtime_error("a worker is held up in a filter or callback, so nothing was changed");
  }
}

bool Engine::Core::flush(Track track, Crew::Deadline deadline) {
  if (store == nullptr) return true;
  std::vector<std::uint64_t> marks(crew.workers().size());
  crew.ask_all([&](const Worker& worker) {
    marks[worker.index()] = worker.recorder()->mark(track);
    return true;
  });
  const auto has_flushed = [&](const Worker& worker) {
    return worker.recorder()->has_flushed(track, marks[worker.index()]);
  };
  bool is_safe = false;
  crew.work_until(deadline, [&] {
    is_safe = crew.ask_all(has_flushed);
    return is_safe || has_store_failed() || (track == Track::main && is_out_of_space());
  });
  return is_safe;
}

bool Engine::Core::is_out_of_space() const {
  return store != nullptr && store->state() == StoreState::out_of_space;
}

void Engine::Core::deliver_events() {
  if (commons.options.threads == Threads::none) commons.events.deliver();
}

std::size_t Engine::Core::stop() {
  const std::scoped_lock lock(lifecycle_);
  if (stopped_) return left_over_;
  const Crew::Deadline deadline = deadline_after(commons.options.stop_timeout);
  commons.patience_ends = deadline;
  store != nullptr ? wind_down_with_store(deadline) : wind_down_in_memory(deadline);
  Parts all;
  for (const Assembly::Holdings& own : assembly_->holdings) {
    for_each_component(own, [&all](Component& each) { all.push_back(&each); });
  }
  tell(all, &Component::stop);
  await_farewells(all);
  tell(all, &Component::close);
  crew.ask_all([](Worker& worker) {
    worker.close_io();
    return true;
  });
  crew.dismiss();
  crew.hold_still([] {});
  store != nullptr ? store->close() : sweep();
  stopped_ = true;
  return left_over_;
}

void Engine::Core::wind_down_in_memory(Crew::Deadline deadline) {
  order([](const Assembly::Holdings& own) {
    for (Input* input : own.inputs) {
      if (input->driver() != nullptr && !input->driver()->wind_down()) input->stop();
    }
    for (Route* route : own.routes) route->hurry();
  });
  crew.work_until(deadline, [&] { return is_drained(deadline); });
}

// A reply is of no use after a restart, so requests are seen through while all still runs. Then
// outputs go first, so that no callback finds the inlet that it sends to closed.
void Engine::Core::wind_down_with_store(Crew::Deadline deadline) {
  const auto ask_outputs = [this](bool (Output::*is_done)()) {
    return crew.ask_all([&](const Worker& worker) {
      const auto& outputs = holdings(worker).outputs;
      return std::ranges::count_if(outputs, is_done) == std::ssize(outputs);
    });
  };
  crew.work_until(deadline_after(commons.options.stop_timeout / 2),
                  [&] { return ask_outputs(&Output::stop_taking_requests); });
  ask_outputs(&Output::wind_down);
  order([](const Assembly::Holdings& own) {
    for (Route* route : own.routes) route->stop();
  });
  order([](const Assembly::Holdings& own) {
    for (Input* input : own.inputs) {
      if (input->driver() != nullptr && input->driver()->wind_down()) input->admit_leftovers();
      if (!input->also_sends()) input->stop();  // Or it has answers still to carry.
    }
  });
  flush(Track::main, std::max(deadline, deadline_after(farewell_time)));
  crew.work_until(deadline, [&] { return ask_outputs(&Output::wind_down); });
}

void Engine::Core::order(const std::function<void(const Assembly::Holdings&)>& action) {
  crew.ask_all([&](const Worker& worker) {
    action(holdings(worker));
    return true;
  });
}

/// A callback may send to another inlet while the workers answer one by one. Then more has been
/// admitted by the second round of answers than before the first.
bool Engine::Core::is_drained(Crew::Deadline deadline) {
  const auto is_empty = [this](Worker& worker) {
    const auto has_backlog = [](const Input* input) {
      return input->driver() != nullptr && input->driver()->has_backlog();
    };
    worker.ledger().post();
    return std::ranges::all_of(commons.budgets,
                               [](const auto& budget) { return budget->used() == 0; }) &&
           std::ranges::none_of(holdings(worker).inputs, has_backlog) &&
           std::ranges::none_of(holdings(worker).routes, &Route::is_gathering) &&
           (worker.recorder() == nullptr || worker.recorder()->has_flushed_all());
  };
  deadline = std::max(deadline, deadline_after(answer_time));
  const std::uint64_t before = admitted();
  return crew.ask_all(is_empty, deadline) && !has_stored_work() &&
         crew.ask_all(is_empty, deadline) && admitted() == before;
}

bool Engine::Core::has_store_failed() const {
  return store != nullptr && store->state() == StoreState::failed;
}

bool Engine::Core::has_stored_work() const {
  if (store == nullptr) return false;
  std::uint64_t orphaned = 0;
  const std::shared_ptr<Assembly> present = assembly();
  for (const Orphan& orphan : present->orphans) orphaned += orphan.size.value();
  return store->status().waiting > orphaned;
}

std::uint64_t Engine::Core::admitted() const {
  std::uint64_t messages = 0;
  const std::shared_ptr<Assembly> present = assembly();
  for (const Assembly::Holdings& own : present->holdings) {
    for (const Input* input : own.inputs) messages += input->admitted();
  }
  return messages;
}

/// Moves what is still in the engine to the error queue, the furthest along first.
void Engine::Core::sweep() {
  const auto abandon = [this](const Component& component, Batch queue) {
    if (queue.empty()) return;
    left_over_ += queue.size();
    report(Severity::error, text::join(component.name(), ": ", queue.size(),
                                       " messages were still waiting when the engine stopped"));
    while (!queue.empty()) {
      commons.errors.shelf.add(
          component.describe({.message = queue.pop(),
                              .cause = "the engine stopped before this message was delivered"}));
    }
  };
  assembly_->for_each([&](const Named& named) {
    for (const Line& line : named.lines) abandon(*line.stage, line.stage->abandon());
  });
  order([&](const Assembly::Holdings& own) {
    for (Input* input : own.inputs) {
      Batch unadmitted;
      if (input->driver() != nullptr) input->driver()->sweep(unadmitted);
      unadmitted.for_each([&](Envelope& envelope) { envelope.input = input->number(); });
      abandon(*input, std::move(unadmitted));
    }
  });
}

void Engine::Core::report(Severity severity, std::string text) {
  commons.events.send(crew.workers().size(), {.severity = severity, .text = std::move(text)});
}

}  // namespace segue
