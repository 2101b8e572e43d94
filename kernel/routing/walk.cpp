#include "kernel/routing/walk.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "kernel/routing/marks.hpp"
#include "kernel/routing/open_batch.hpp"
#include "kernel/routing/output.hpp"
#include "kernel/routing/route.hpp"

namespace segue {
namespace {

using Lead = Bookmark::Lead;
using Place = Bookmark::Place;

/// What one large split has needed is not kept for ever.
constexpr std::size_t kept_legs = 4096;

}  // namespace

Walk::Walk(Route& route) noexcept : route_(route), worker_(route.worker()) {}

void Walk::enter(Message&& message) {
  const Bookmark bookmark = Bookmark::of(envelope_of(message));
  const bool is_at_filter =
      bookmark.place == Place::at_filter || bookmark.place == Place::after_filter;
  // With the place named, sending it back cannot start it from the top and repeat other copies.
  const auto turn_down = [&](std::string cause) {
    Leg::Stop stop{Verdict::fail, std::string(bookmark.name), std::move(cause)};
    add_stop(std::move(message), std::move(stop));
  };
  const bool has_begun = bookmark.lead == Lead::suspended && bookmark.place != Place::start;
  if (!has_begun && route_.options_.max_age) {
    auto cause = marks::check_age(envelope_of(message), *route_.options_.max_age, worker_);
    if (cause) return turn_down(std::move(*cause));
  }
  Connector found{.step = is_at_filter ? route_.find_step(bookmark.name) : nullptr};
  if (bookmark.place == Place::at_exit) found = route_.find_exit(bookmark.name);
  // A member of a batch comes here only if no batch filter has claimed it.
  if ((bookmark.place != Place::start && found == Connector()) || bookmark.lead == Lead::gathered) {
    return turn_down(
        "the route no longer has the filter or output that this message was waiting for; redirect "
        "or reinject it");
  }
  if (Bookmark::is_in(envelope_of(message))) Bookmark::remove_from(message, worker_);
  if (!has_begun) route_.trace(message, nullptr);
  if (bookmark.place == Place::start) return fan_out(route_.entry_, std::move(message));
  if (bookmark.place == Place::after_filter) return fan_out(found.step->next, std::move(message));
  legs_.push_back({std::move(message), found});
}

void Walk::fan_out(const Connectors& connectors, Message&& message) {
  for (const Connector connector : connectors.earlier) {
    legs_.push_back({worker_.duplicate(envelope_of(message)), connector});
  }
  legs_.push_back({std::move(message), connectors.last});
}

void Walk::account(const Step& step, Change change, Message& message) {
  if (change != Change::none && step.label != 0) {
    worker_.recorder()->changed(step.label, message, change == Change::body);
  }
  const std::uint32_t before = envelope_of(message).charge;
  if (step.only_reads || footprint(envelope_of(message)) == before) return;
  // A replaced body would stay behind its envelope, where no budget counts it.
  if (Envelope& old = envelope_of(message); old.body != own_bytes(old) && old.size_class > 0) {
    message = message.copy();
  }
  Envelope& envelope = envelope_of(message);
  envelope.charge = before;
  worker_.ledger().charge(envelope);
  if (envelope.charge / 2 > before) route_.pause_if_overdrawn(envelope.input);
}

void Walk::conclude(Step& step, Result& result, Message&& message) {
  account(step, result.change, message);
  if (!result.outcome) return fan_out(step.next, std::move(message));
  Outcome& outcome = *result.outcome;
  switch (outcome.verdict) {
    case Verdict::pass:
      return fan_out(step.next, std::move(message));
    case Verdict::choose:
      return follow_cases(step, outcome, std::move(message));
    case Verdict::leave:
    case Verdict::put_off:
      return legs_.push_back({std::move(message), {.step = &step}});
    case Verdict::gather:
      return gather(step, std::move(message));
    case Verdict::split:
      while (!outcome.parts.empty()) {
        Message part = outcome.parts.pop();
        worker_.descend(part, envelope_of(message));
        fan_out(step.next, std::move(part));
      }
      route_.has_multiplied_ = envelope_of(message).input;
      return end(step, message, Ending::split);
    case Verdict::hold:
      return add_stop(std::move(message), {Verdict::hold, step.name, std::move(outcome.cause)});
    case Verdict::drop:
      route_.incidents().dropped.add();
      if (const auto& show = worker_.commons().options.trace) show(message);
      return end(step, message, Ending::dropped);
    case Verdict::fail:
      return fail(step, std::move(message), std::move(outcome.cause));
  }
}

void Walk::add_stop(Message&& message, Leg::Stop stop, Step* step) {
  legs_.push_back(
      {std::move(message), {.step = step}, std::make_unique<Leg::Stop>(std::move(stop))});
}

void Walk::follow_cases(const Step& step, const Outcome& outcome, Message&& message) {
  const Connectors& first = step.cases[outcome.first_case];
  if (outcome.more_cases.empty()) return fan_out(first, std::move(message));
  Connectors all = first;
  const auto add_once = [&all](Connector connector) {
    if (connector != all.last && !std::ranges::contains(all.earlier, connector)) {
      all.add(connector);
    }
  };
  for (const std::size_t index : outcome.more_cases) {
    std::ranges::for_each(step.cases[index].earlier, add_once);
    add_once(step.cases[index].last);
  }
  fan_out(all, std::move(message));
}

void Walk::gather(const Step& step, Message&& message) {
  if (Recorder* recorder = worker_.recorder()) {
    Bookmark{Lead::gathered, Place::at_filter, step.name}.put_in(message, worker_);
    recorder->queued(route_.under_way_label(), message);
  }
  route_.add_member(*step.batch, std::move(message));
  while (step.batch->is_full()) close(*step.batch);
}

void Walk::close(OpenBatch& batch) {
  std::vector<Message> members = batch.take_one_batch();
  route_.gathered_.subtract(members.size());
  Step& step = batch.step();
  Message whole;
  try {
    whole = batch.join(members);
  } catch (...) {
    for (Message& member : members) {
      Bookmark::remove_from(member, worker_);
      fail(step, std::move(member), current_exception_text());
    }
    return;
  }
  Bookmark::remove_from(whole, worker_);
  for (const Message& member : members) end(step, member, Ending::batched);
  fan_out(step.next, std::move(whole));
}

void Walk::fail(Step& step, Message&& message, std::string cause) {
  if (step.on_error.empty()) {
    return add_stop(std::move(message), {Verdict::fail, step.name, std::move(cause)}, &step);
  }
  message.set(error_cause, cause);
  message.set(error_route, route_.name());
  message.set(error_filter, step.name);
  worker_.ledger().charge(envelope_of(message));
  fan_out(step.on_error, std::move(message));
}

void Walk::end(const Step& step, const Message& message, Ending ending) {
  worker_.ledger().refund(Charge::of(message));
  if (Recorder* recorder = worker_.recorder()) recorder->finished(step.label, message.id(), ending);
}

void Walk::follow(Ticks until) {
  std::ranges::reverse(legs_);  // Into a stack.
  Call call(worker_);
  for (bool is_late = false; !legs_.empty() && route_.is_running();) {
    if (is_late && !legs_.back().is_last()) break;
    Leg leg = std::move(legs_.back());
    legs_.pop_back();
    if (leg.is_last()) {
      finish(std::move(leg));
      continue;
    }
    Step& step = *leg.to.step;
    route_.trace(leg.message, &step);
    Result result;
    step.calls.add();
    if (!(route_.is_timing_ ? run_timed(call, step, leg.message)
                            : call.run(step, *step.filter, leg.message))) {
      call.take_result(result);
    }
    const std::ptrdiff_t others = std::ssize(legs_);
    conclude(step, result, std::move(leg.message));
    std::reverse(legs_.begin() + others, legs_.end());
    is_late = until != never && worker_.clock().now() >= until;
  }
  if (!legs_.empty()) suspend();
  if (legs_.capacity() > kept_legs) legs_ = Legs();
  if (const auto input = std::exchange(route_.has_multiplied_, {})) {
    route_.pause_if_overdrawn(*input);
  }
}

[[gnu::noinline]] bool Walk::run_timed(Call& call, Step& step, Message& message) {
  Clock& clock = worker_.clock();
  const Ticks before = clock.now();
  const Ticks start = clock.now();  // A reading takes longer than many a filter, and is left out.
  const bool has_passed = call.run(step, *step.filter, message);
  step.timed_ns.add(clock.ns(std::max<Ticks>(clock.now() - start - (start - before), 0)));
  step.timed_calls.add();
  return has_passed;
}

void Walk::finish(Leg leg) {
  if (leg.stop) {
    Bookmark::remove_from(leg.message, worker_);
    QueuedMessage entry{.message = std::move(leg.message),
                        .filter = std::move(leg.stop->filter),
                        .cause = std::move(leg.stop->cause)};
    return leg.stop->verdict == Verdict::hold ? route_.hold(std::move(entry))
                                              : route_.fail(std::move(entry));
  }
  if (leg.to.step != nullptr) return leave_by(*leg.to.step, std::move(leg.message));
  if (route_.is_traced_) marks::trace(leg.message, leg.to.output->name(), worker_);
  route_.leave(*leg.to.output, std::move(leg.message));
}

void Walk::leave_by(const Step& exit, Message&& message) {
  if (exit.exit->kind() == ComponentKind::route) {
    if (auto cause = marks::count_hop(message, worker_)) {
      return route_.fail({.message = std::move(message), .filter = exit.name, .cause = *cause});
    }
    static_cast<Route*>(exit.exit)->expect_bookmarks();
    Bookmark{.place = Place::at_filter, .name = exit.exit_filter}.put_in(message, worker_);
  } else if (route_.is_traced_) {
    marks::trace(message, exit.exit->name(), worker_);
  }
  route_.hand_on();  // They may be bound for the same place.
  worker_.hand(*exit.exit, Batch(std::move(message)));
}

void Walk::outrank(const Bookmark& bookmark) noexcept {
  generation_ = std::max(generation_, bookmark.generation);
}

// Between polls every message must be in a queue, as it then is. So each gets a bookmark.
void Walk::suspend() {
  route_.expect_bookmarks();
  ++generation_;
  for (Leg& leg : std::views::reverse(legs_)) {
    if (leg.stop && leg.stop->verdict == Verdict::hold) {
      finish(std::move(leg));
      continue;
    }
    // One that has failed will do so again when its turn comes.
    Bookmark bookmark = Bookmark::of(envelope_of(leg.message));
    if (const Step* step = leg.to.step) {
      bookmark = {.place = step->exit != nullptr ? Place::at_exit : Place::at_filter,
                  .name = step->name};
    } else if (leg.to.output != nullptr) {
      bookmark = {.place = Place::at_exit, .name = leg.to.output->name()};
    }
    bookmark.lead = Lead::suspended;
    bookmark.generation = generation_;
    bookmark.put_in(leg.message, worker_);
    if (Recorder* recorder = worker_.recorder()) {
      recorder->queued(route_.under_way_label(), leg.message);
    }
    suspended_.push(std::move(leg.message));
  }
  legs_.clear();
}

}  // namespace segue
