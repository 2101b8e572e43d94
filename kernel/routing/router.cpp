#include "kernel/routing/router.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <segue/text.hpp>

#include "kernel/routing/backoff.hpp"
#include "kernel/routing/marks.hpp"
#include "kernel/routing/route.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue {
namespace {

/// Enough messages to cover two trips to the shared cache.
constexpr std::size_t pipeline_depth = 8;

std::optional<std::uint64_t> parse_limit(std::string_view value) {
  value = text::trim(value);
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(value.begin(), value.end(), number);
  if (error == std::errc::invalid_argument || stop != value.end()) return std::nullopt;
  const bool huge = error == std::errc::result_out_of_range && !value.starts_with('-');
  return LoopGuard::limit_for(huge ? LoopGuard::greatest_limit : number);
}

std::string leads_nowhere(std::string_view name) {
  return text::quote(name) + " is not an input router that is attached to a route";
}

}  // namespace

bool Router::may_retry(const RouterOutputOptions& options) noexcept {
  return options.on_missing == Fallback::retry || options.on_invalid == Fallback::retry;
}

bool Router::should_pipeline(const RouterOutputOptions& options,
                             const Directory& directory) noexcept {
  return directory.size() > tuning::cached_destinations && options.delivery == Delivery::dynamic &&
         !may_retry(options) && !is_limited(options.throttle);
}

Router::Router(Output& output, RouterOutputOptions options, Directory& directory,
               std::uint32_t locker)
    : output_(output),
      worker_(output.worker()),
      directory_(directory),
      input_traffic_(directory.traffic(worker_.index())),
      locker_(locker),
      may_leave_locker_(directory.reaches_beyond(locker)),
      guard_(worker_.clock()),
      send_limit_(LoopGuard::limit_for(worker_.commons().options.max_router_sends)),
      is_pipelined_(should_pipeline(options, directory)),
      options_(std::move(options)),
      retry_timer_(worker_.timers(), [this] { output_.wake(); }) {
  for (const std::string& name : options_.static_destination) add_destination(static_choice_, name);
  if (options_.delivery == Delivery::static_destination &&
      options_.static_destination.size() == 1) {
    static_match_ = directory_.find(options_.static_destination[0], locker_, scratch_);
  }
}

void Router::stop() {
  flush();
  retry_timer_.cancel();
  failures_ = 0;
}

void Router::offer(Batch& offered) {
  if (is_pipelined_) {
    enter_pipeline(offered);
    if (offered.empty()) return;
    flush();
  }
  if (static_match_ != nullptr && static_match_->only_route != nullptr) {
    const Ticks now = worker_.clock().last();
    Batch plain =
        offered.take_while([guard = guard_, limit = send_limit_, now](Envelope& envelope) {
          return envelope.properties == nullptr && guard.count_send(envelope, limit, now);
        });
    if (!plain.empty()) hand_on(*static_match_, std::move(plain));
  }
  Batch messages = offered.take_all();
  while (!messages.empty()) {
    Message message = messages.pop();
    Envelope& envelope = envelope_of(message);
    const Directory::Match* match = prepare_usual(envelope, begin_lookup(envelope));
    if (match != nullptr) [[likely]] {
      Batch run(std::move(message));
      run.append(messages.take_while([&](Envelope& next) { return prepare_for(*match, next); }));
      hand_on(*match, std::move(run));
    } else if (!take_general_way(message) || !output_.is_running()) {
      if (message) offered.push(std::move(message));
      return offered.append(std::move(messages));
    }
  }
}

[[gnu::always_inline]] inline void Router::hand_on(const Directory::Match& match,
                                                   Batch&& messages) {
  output_.count(messages.size(), messages.bytes());
  perf::count(input_traffic_[match.group], messages.size(), messages.bytes());
  worker_.hand(*match.only_route, std::move(messages));
}

/// As `begin_lookup`, but without the slot for a name.
[[gnu::always_inline]] inline Router::Lookup Router::scan(const Envelope& envelope) const noexcept {
  const properties::Entry* named = nullptr;
  for (const properties::Entry& entry : properties::Entries(envelope.properties)) {
    if (entry.key == destination) {
      if (std::exchange(named, &entry) != nullptr) return {};
    } else if (entry.key == max_router_sends || entry.key == suppress_loop_guard ||
               entry.key == traced_path || (entry.key == parsed_with && may_leave_locker_)) {
      return {};
    }
  }
  if (options_.delivery != Delivery::dynamic || named == nullptr) return {.slot = static_match_};
  return {.named = named};
}

[[gnu::always_inline]] inline Router::Lookup Router::begin_lookup(
    const Envelope& envelope) const noexcept {
  Lookup lookup = scan(envelope);
  if (lookup.named != nullptr) {
    lookup.slot = directory_.exact_names().home(lookup.named->value(), locker_);
  }
  return lookup;
}

/// Stops at a run of messages for one destination, which have no misses to overlap.
[[gnu::noinline]] void Router::enter_pipeline(Batch& messages) {
  if (pipeline_.empty()) output_.ask_for_flush();
  for (bool in_run = false; !messages.empty() && !in_run;) {
    Message message = messages.pop();
    const Lookup lookup = begin_lookup(envelope_of(message));
    detail::prefetch(lookup.slot);
    in_run = !pipeline_.empty() && pipeline_.back().lookup.slot == lookup.slot;
    pipeline_.push({std::move(message), lookup});
    if (pipeline_.size() > pipeline_depth / 2) {
      const Directory::Match* fetched =
          pipeline_[pipeline_.size() - 1 - (pipeline_depth / 2)].lookup.slot;
      if (fetched != nullptr && fetched->only_route != nullptr) {
        Scheduler::prefetch(*fetched->only_route);
        detail::prefetch(&input_traffic_[fetched->group]);
      }
    }
    if (pipeline_.size() > pipeline_depth) leave_pipeline();
  }
}

[[gnu::always_inline]] inline void Router::leave_pipeline() {
  auto [message, lookup] = pipeline_.pop();
  if (const Directory::Match* match = prepare_usual(envelope_of(message), lookup)) [[likely]] {
    hand_on(*match, Batch(std::move(message)));
  } else {
    take_general_way(message);
  }
}

std::size_t Router::flush() {
  const std::size_t held = pipeline_.size();
  while (!pipeline_.empty()) leave_pipeline();
  return held;
}

/// Readies a message that has one destination, spelt as declared and leading to one route, and that
/// is within the engine's own limit on sends. For any other it returns null and changes nothing.
[[gnu::always_inline]] inline const Directory::Match* Router::prepare_usual(Envelope& envelope,
                                                                            Lookup lookup) {
  const auto [named, slot] = lookup;
  const Directory::Match* match =
      named != nullptr ? directory_.exact_names().find(named->value(), locker_, slot) : slot;
  const bool is_usual = match != nullptr && match->only_route != nullptr;
  return is_usual && count_and_strip(envelope, named) ? match : nullptr;
}

/// The same for one that must go where the last did, which takes no hash to tell.
[[gnu::always_inline]] inline bool Router::prepare_for(const Directory::Match& match,
                                                       Envelope& envelope) {
  const auto [named, slot] = scan(envelope);
  const bool is_alike = named != nullptr
                            ? directory_.exact_names().holds(match, named->value(), locker_)
                            : slot == &match;
  return is_alike && count_and_strip(envelope, named);
}

[[gnu::always_inline]] inline bool Router::count_and_strip(Envelope& envelope,
                                                           const properties::Entry* named) {
  if (!guard_.count_send(envelope, send_limit_, worker_.clock().last())) [[unlikely]] {
    return false;
  }
  if (named != nullptr && options_.destination_property == UsedProperty::remove &&
      !properties::try_remove_last(*envelope.properties, *named)) {
    remove_property(envelope, destination);
  }
  return true;
}

[[gnu::noinline]] bool Router::take_general_way(Message& message) {
  if (options_.delivery == Delivery::static_destination) {
    send_static(message);
    return true;
  }
  choice_.inputs.clear();
  choice_.invalid.reset();
  for (const properties::Entry& entry : properties::Entries(envelope_of(message).properties)) {
    if (entry.key == destination) add_destination(choice_, entry.value());
  }
  if (choice_.invalid || choice_.inputs.empty()) return fall_back(message);
  send(message, choice_);
  return true;
}

void Router::add_destination(Choice& choice, std::string_view name) {
  if (const Directory::Match* match = directory_.find(name, locker_, scratch_)) {
    std::ranges::copy(directory_.inputs(*match), std::back_inserter(choice.inputs));
  } else if (!choice.invalid && !text::trim(name).empty()) {
    choice.invalid = name;
  }
}

bool Router::fall_back(Message& message) {
  const Fallback fallback = choice_.invalid ? options_.on_invalid : options_.on_missing;
  if (fallback == Fallback::static_destination) {
    send_static(message);
    return true;
  }
  std::string cause = choice_.invalid
                          ? "the destination " + leads_nowhere(*choice_.invalid)
                          : text::join("the property ", destination.name(), " is missing or empty");
  if (fallback == Fallback::retry) return retry(cause);
  reject(message, std::move(cause));
  return true;
}

void Router::send_static(Message& message) {
  if (static_choice_.invalid) [[unlikely]] {
    reject(message, "the static destination " + leads_nowhere(*static_choice_.invalid));
  } else {
    send(message, static_choice_);
  }
}

[[gnu::noinline]] void Router::remove_property(Envelope& envelope, Key key) {
  properties::erase(envelope.properties, key, worker_.pool());
  worker_.ledger().charge(envelope);
}

void Router::send(Message& message, Choice& choice) {
  if (!passes_loop_guard(message)) return;
  if (options_.delivery == Delivery::dynamic &&
      options_.destination_property == UsedProperty::remove) {
    remove_property(envelope_of(message), destination);
  }
  output_.count(1, message.body().size());

  std::ranges::sort(choice.inputs);
  choice.inputs.erase(std::ranges::unique(choice.inputs).begin(), choice.inputs.end());
  for (const std::uint32_t input : std::span(choice.inputs).first(choice.inputs.size() - 1)) {
    deliver(input, worker_.duplicate(envelope_of(message)));
  }
  deliver(choice.inputs.back(), std::move(message));
}

void Router::deliver(std::uint32_t input, Message&& message) {
  const Directory::Entry& entry = directory_.entry(input);
  perf::count(input_traffic_[input], 1, message.body().size());
  if (entry.locker != locker_) remove_property(envelope_of(message), parsed_with);
  if (worker_.commons().options.trace) marks::trace(message, entry.path, worker_);
  worker_.hand_to_each(entry.routes, Batch(std::move(message)));
}

/// Rejects the message if it does not.
bool Router::passes_loop_guard(Message& message) {
  Envelope& envelope = envelope_of(message);
  std::uint64_t limit = send_limit_;
  if (properties::find(envelope.properties, suppress_loop_guard) != nullptr) [[unlikely]] {
    limit = LoopGuard::no_limit;
    if (worker_.ledger().budget(envelope.input).has_run_away(envelope.charge)) {
      output_.halt(
          "messages that are exempt from the loop guard have multiplied to eight times their "
          "input's memory_budget");
    }
  } else if (const auto* own = properties::find(envelope.properties, max_router_sends)) {
    const std::optional<std::uint64_t> parsed = parse_limit(own->value());
    if (!parsed) {
      reject(message, text::join("the property ", max_router_sends.name(), " is ",
                                 text::quote(own->value()), ", which is not a whole number"));
      return false;
    }
    limit = *parsed;
  }
  if (guard_.count_send(envelope, limit, worker_.clock().last())) [[likely]] {
    return true;
  }
  reject(message,
         text::join("routers have sent this message and its copies ", limit,
                    " times, which is the limit and suggests a loop; to allow more, raise the "
                    "engine's max_router_sends or set the property ",
                    max_router_sends.name()));
  return false;
}

bool Router::retry(const std::string& cause) {
  if (const auto delay = backoff(options_.retry, ++failures_)) {
    if (failures_ == 1) output_.report(Severity::warning, cause + "; retrying");
    output_.incidents().retried.add();
    retry_timer_.set(worker_.after(*delay));
  } else {
    output_.halt(cause);
  }
  return false;
}

void Router::reject(Message& message, std::string cause) {
  output_.reject({.message = std::move(message), .cause = std::move(cause)});
}

}  // namespace segue
