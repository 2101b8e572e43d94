#include "kernel/routing/route.hpp"

#include <algorithm>
#include <ranges>

#include <segue/text.hpp>

#include "kernel/fields/parses.hpp"
#include "kernel/routing/marks.hpp"
#include "kernel/routing/names.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue {

using Lead = Bookmark::Lead;

std::unique_ptr<Filter> make_exit() {
  return make_filter([](const Message& /*message*/, FilterContext& context) {
    Call::of(context).decide(Verdict::leave);
  });
}

Route::Route(Worker& worker, std::string name, State state, const RouteOptions& options)
    : Stage(worker, std::move(name), state),
      is_wary_(worker.recorder() != nullptr),
      options_(options),
      is_traced_(worker.commons().options.trace),
      overdraft_timer_(worker.timers(), [this] {
        if (this->worker().recorder() == nullptr) pause_if_overdrawn(overdrawn_input_);
        can_run_ = is_running() && !overdraft_timer_.is_set();
        if (can_run_) this->worker().scheduler().schedule(*this);
      }) {}

void Route::install(Wiring wiring) {
  entry_ = std::move(wiring.entry);
  steps_ = std::move(wiring.steps);
  filters_ = std::move(wiring.filters);
  exits_ = std::move(wiring.exits);
  has_steps_ = !steps_.empty();
  if (filters_.empty()) next_timed_message_ = next_timing_ = never;
  if (const Step* first = entry_.last.step) expect_to_touch({first, first->filter.get()});

  bool has_parallel = false;
  for (Step* step : filters_) {
    may_parse_ |= step->may_parse;
    may_take_long_ |= step->filter->may_take_long();
    has_parallel |= dynamic_cast<const ParallelFilter*>(step->filter.get()) != nullptr;
    if (const auto* batcher = dynamic_cast<const Batcher*>(step->filter.get())) {
      step->batch = &batches_.emplace_back(*step, *batcher, worker(),
                                           [this] { worker().scheduler().schedule(*this); });
    }
  }
  if (has_parallel && options_.fifo != FifoMode::single_threaded && !is_traced_ &&
      worker().commons().chores.workers() > 1) {
    wave_ = std::make_unique<Wave>(worker(), walk_, filters_, options_);
  }
  if (wave_ || !batches_.empty() || options_.max_age || is_traced_ || may_parse_ ||
      may_take_long_) {
    is_wary_ = true;
  }
}

void Route::on_state() {
  set_holding_up(!is_running());
  touch_backlog();
  can_run_ = is_running() && !overdraft_timer_.is_set();
  is_unsorted_ = true;
  if (!is_running()) return_members();
  if (can_run_ && has_queued()) worker().scheduler().schedule(*this);
}

void Route::set_yielding(bool is_yielding) noexcept {
  is_yielding_ = is_yielding;
  if (is_yielding) is_wary_ = true;
}

void Route::hurry() {
  is_hurried_ = true;
  if (is_gathering()) worker().scheduler().schedule(*this);
}

void Route::add_to(ComponentStatus& status) const {
  Stage::add_to(status);
  status.gathered = gathered_.value();
  status.queued += status.gathered;
  status.turns = turns_.value();
  for (const Step& step : steps_) {
    if (step.exit != nullptr) continue;
    status.filters.push_back(
        {step.name, {step.calls.value(), step.timed_calls.value(), step.timed_ns.value()}});
  }
}

// The straight path.

[[gnu::noinline]] void Route::turn_off(Step& step, Call& call, Message&& message) {
  Result result;
  call.take_result(result);
  walk_.conclude(step, result, std::move(message));
  walk_.follow();
}

/// Leaves in `messages` those that it has not come to.
[[gnu::always_inline]] inline void Route::run_straight(Batch& messages) {
  if (!has_steps_) {
    for (const Connector connector : entry_.earlier) {
      worker().hand_copies(*connector.output, messages);
    }
    leaving_for_ = entry_.last.output;
    return leaving_.append(messages.take_all());
  }
  for (Call call(worker()); !messages.empty() && can_run_;) {
    Message message = messages.pop();
    for (const Connectors* connectors = &entry_;;) {
      const auto [step, output] = connectors->last;
      if (!connectors->earlier.empty()) [[unlikely]] {
        walk_.fan_out(*connectors, std::move(message));
        walk_.follow();
      } else if (step == nullptr) {
        leave(*output, std::move(message));
      } else if (step->calls.add(); !call.run(*step, *step->filter, message)) [[unlikely]] {
        turn_off(*step, call, std::move(message));
      } else {
        if (!step->only_reads && footprint(envelope_of(message)) != envelope_of(message).charge) {
          walk_.account(*step, Change::none, message);
        }
        connectors = &step->next;
        continue;
      }
      break;
    }
  }
}

[[gnu::always_inline]] inline std::size_t Route::end_turn(Batch& rest, std::size_t messages,
                                                          std::size_t bytes) {
  hand_on();
  perf::count(traffic(), messages - rest.size(), bytes - rest.bytes());
  messages -= rest.size();
  if (messages > 0) turns_.add();
  if (!rest.empty() || !can_run_) [[unlikely]] {
    enqueue_first(rest.take_all());
    enqueue_first(walk_.take_suspended());
  }
  if (has_queued() && can_run_) worker().scheduler().schedule(*this);
  return messages;
}

std::size_t Route::take_turn(std::size_t limit) {
  if (!can_run_) return 0;
  if (is_wary_.load(std::memory_order_relaxed) || is_due_for_timing()) [[unlikely]] {
    return take_wary_turn(limit);
  }
  if (!has_queued()) return 0;
  Batch messages = dequeue(limit);
  const std::size_t count = messages.size();
  const std::size_t bytes = messages.bytes();
  run_straight(messages);
  return end_turn(messages, count, bytes);
}

// All other ways.

[[gnu::noinline]] std::size_t Route::take_wary_turn(std::size_t limit) {
  if (worker().recorder() != nullptr && pause_for_store()) return 0;
  if (has_queued() && std::exchange(is_unsorted_, false)) sort_out();
  std::optional<Parses::Turn> parsing;
  if (may_parse_) parsing.emplace();
  std::size_t work = close_due_batches();
  const std::size_t appetite = wave_ && !is_yielding_ && has_queued() ? wave_->appetite() : 0;
  Batch messages = dequeue(!can_run_ ? 0 : appetite > 0 ? appetite : limit);
  std::size_t count = messages.size();
  std::size_t bytes = messages.bytes();
  const auto enter_next = [&] {
    if (Bookmark::of(messages.front()).lead == Lead::suspended) {  // It has been counted.
      --count;
      bytes -= messages.front().size;
      ++work;
    }
    walk_.enter(messages.pop());
  };

  if (appetite > 0 && !messages.empty()) {
    const std::size_t size = messages.size();
    while (!messages.empty()) enter_next();
    const Ticks until = end_of_turn();
    walk_.follow(wave_->run(size, until) ? never : until);
  } else if (is_due_for_timing() || needs_care(messages)) {
    Clock& clock = worker().clock();
    const Ticks until = end_of_turn();
    is_timing_ = is_due_for_timing() && !messages.empty();
    while (!messages.empty() && can_run_ && clock.last() < until) {
      enter_next();
      walk_.follow(until);
    }
    if (std::exchange(is_timing_, false)) {
      const std::size_t timed = count - messages.size();
      // For a realtime route, timing often would show in its p99.
      next_timing_ =
          priority() == Priority::realtime ? never : worker().gauges().next_timing(timed);
      next_timed_message_ = traffic().messages.value() + (timed * tuning::timing_stride);
    }
  } else if (!messages.empty()) {
    run_straight(messages);
  }
  work += end_turn(messages, count, bytes);
  enqueue_first(walk_.take_suspended());
  const bool has_due = std::ranges::any_of(batches_, &OpenBatch::is_due);
  if (can_run_ && (has_queued() || has_due || (is_hurried_ && is_gathering()))) {
    worker().scheduler().schedule(*this);
  }
  return work;
}

Ticks Route::end_of_turn() const {
  if (!is_yielding_ && !may_take_long_) return never;
  Clock& clock = worker().clock();
  return clock.now() + clock.ticks(is_yielding_ ? tuning::yield_time : tuning::longest_turn);
}

bool Route::needs_care(const Batch& messages) const {
  bool has_bookmark = false;
  messages.for_each([&](const Envelope& envelope) { has_bookmark |= Bookmark::is_in(envelope); });
  return has_bookmark || is_yielding_ || may_take_long_ || is_traced_ || options_.max_age;
}

bool Route::has_unfinished() const noexcept {
  return has_queued() && Bookmark::of(queued().front()).lead != Lead::arrival;
}

/// Brings to the front what goes ahead, and gives members back to their batches.
void Route::sort_out() {
  std::vector<std::pair<Bookmark, Message>> ahead;
  Batch arrivals;
  for (Batch all = abandon(); !all.empty();) {
    const Bookmark bookmark = Bookmark::of(all.front());
    Step* step = bookmark.lead == Lead::gathered ? find_heir<Batcher>(bookmark.name) : nullptr;
    if (step != nullptr) {
      add_member(*step->batch, all.pop());
    } else if (bookmark.lead == Lead::arrival) {
      arrivals.push(all.pop());
    } else {
      walk_.outrank(bookmark);
      ahead.emplace_back(bookmark, all.pop());
    }
  }
  std::ranges::stable_sort(ahead, &Bookmark::goes_before, &decltype(ahead)::value_type::first);
  for (auto& [bookmark, message] : ahead) enqueue(Batch(std::move(message)));
  enqueue(std::move(arrivals));
}

std::size_t Route::close_due_batches() {
  std::size_t closed = 0;
  for (OpenBatch& batch : batches_) {
    const auto is_ready = [&] {
      return batch.is_due() || batch.is_full() ||
             (is_hurried_ && batch.size() > 0 && !has_queued());
    };
    for (; can_run_ && !has_unfinished() && is_ready(); ++closed) {
      walk_.close(batch);
      walk_.follow(end_of_turn());
      enqueue_first(walk_.take_suspended());
    }
  }
  return closed;
}

// A batch has a limit of its own. In a budget, its members could keep out those that would close
// it.
void Route::add_member(OpenBatch& batch, Message&& member) {
  worker().ledger().refund(Charge::of(member));
  envelope_of(member).charge = 0;
  batch.add(std::move(member));
  gathered_.add();
}

/// A stopped route has all its messages in its queue, where an operator or a successor finds them.
void Route::return_members() {
  for (OpenBatch& batch : batches_) {
    Batch members;
    for (Message& member : batch.take_all()) {
      Bookmark{Lead::gathered, Bookmark::Place::at_filter, batch.step().name}.put_in(member,
                                                                                     worker());
      members.push(std::move(member));
    }
    enqueue_first(std::move(members));
  }
  gathered_.set(0);
}

Step* Route::find_step(std::string_view name) {
  auto step = std::ranges::find(steps_, name, &Step::name);
  if (step == steps_.end()) {
    step = std::ranges::find(steps_, names::folded(name),
                             [](const Step& each) { return names::folded(each.name); });
  }
  return step != steps_.end() ? &*step : nullptr;
}

Connector Route::find_exit(std::string_view name) const {
  const auto exit = exits_.find(names::folded(name));
  return exit != exits_.end() ? exit->second : Connector();
}

void Route::add_to_trace(Message& message, const Step* step) {
  marks::trace(message, step != nullptr ? name() + ": " + step->name : name(), worker());
}

void Route::fail(QueuedMessage failed) {
  if (const MessageId id = failed.message.id(); options_.stop_on_error) {
    halt(text::join("message ", id, " has failed, and no other may overtake it: ", failed.cause),
         id);
  }
  reject(std::move(failed));
}

// The gate only counts what comes in. A route that makes more of it must hold back by itself.
void Route::pause_if_overdrawn(std::uint16_t input) {
  hand_on();  // So that it counts.
  if (worker().recorder() != nullptr) {
    pause_for_store();
  } else if (worker().ledger().budget(input).is_overdrawn()) {
    overdrawn_input_ = input;
    pause(tuning::overdraft_retry);
  }
}

bool Route::pause_for_store() {
  const std::optional<std::chrono::nanoseconds> respite = worker().recorder()->respite();
  if (respite) pause(*respite);
  return respite.has_value();
}

void Route::pause(std::chrono::nanoseconds length) {
  can_run_ = false;
  overdraft_timer_.set(worker().after(length));
}

}  // namespace segue
