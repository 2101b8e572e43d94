#include "kernel/routing/router.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <segue/text.hpp>

#include "kernel/routing/backoff.hpp"
#include "kernel/routing/route.hpp"

namespace segue {
namespace {

std::optional<std::uint64_t> parse_limit(std::string_view value) {
  value = text::trim(value);
  std::int64_t number = 0;
  const char* end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  const bool huge = error == std::errc::result_out_of_range && !value.starts_with('-');
  return LoopGuard::limit_for(huge ? LoopGuard::greatest_limit : number);
}

std::string leads_nowhere(std::string_view name) {
  return text::quote(name) + " is not an input router that is attached to a route";
}

}  // namespace

Router::Router(Output& output, RouterOutputOptions options, Directory& directory,
               std::uint32_t locker)
    : output_(output),
      worker_(output.worker()),
      directory_(directory),
      input_traffic_(directory.traffic(worker_.index())),
      locker_(locker),
      guard_(worker_.clock()),
      send_limit_(LoopGuard::limit_for(worker_.commons().options.max_router_sends)),
      options_(std::move(options)),
      retry_timer_(worker_.timers(), [this] { output_.wake(); }) {
  for (const std::string& name : options_.static_destination) add_destination(static_choice_, name);
}

void Router::stop() {
  retry_timer_.cancel();
  failures_ = 0;
}

bool Router::offer(Message& message) {
  if (options_.delivery == Delivery::static_destination) {
    send_static(message);
    return true;
  }
  choice_.clear();
  for (const properties::Entry& entry : properties::Entries(envelope_of(message).properties)) {
    if (entry.key == destination) add_destination(choice_, entry.value());
  }
  if (!choice_.is_valid()) [[unlikely]] {
    return fall_back(message);
  }
  send(message, choice_);
  return true;
}

inline void Router::add_destination(Choice& choice, std::string_view name) {
  const Directory::Match* match = directory_.find(name, locker_, scratch_);
  if (match == nullptr) [[unlikely]] {
    if (!choice.invalid && !text::trim(name).empty()) choice.invalid = name;
  } else if (match->only_route != nullptr && choice.single == nullptr && choice.inputs.empty()) {
    choice.single = match;
  } else {
    add_inputs(choice, *match);
  }
}

void Router::add_inputs(Choice& choice, const Directory::Match& match) const {
  if (choice.single != nullptr)
    choice.inputs.push_back(std::exchange(choice.single, nullptr)->group);
  std::ranges::copy(directory_.inputs(match), std::back_inserter(choice.inputs));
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

inline void Router::send_static(Message& message) {
  if (static_choice_.invalid) [[unlikely]] {
    reject(message, "the static destination " + leads_nowhere(*static_choice_.invalid));
  } else {
    send(message, static_choice_);
  }
}

inline void Router::send(Message& message, Choice& choice) {
  if (!passes_loop_guard(message)) [[unlikely]] {
    return;
  }
  Envelope& envelope = envelope_of(message);
  if (options_.delivery == Delivery::dynamic &&
      options_.destination_property == UsedProperty::remove) {
    properties::erase(envelope.properties, destination, worker_.pool());
    worker_.ledger().charge(envelope);
  }
  output_.passed_on(envelope.size);
  if (choice.single != nullptr) [[likely]] {
    perf::count(input_traffic_[choice.single->group], envelope.size);
    worker_.hand(*choice.single->only_route, std::move(message));
  } else {
    send_to_many(message, choice);
  }
}

void Router::send_to_many(Message& message, Choice& choice) {
  std::ranges::sort(choice.inputs);
  choice.inputs.erase(std::ranges::unique(choice.inputs).begin(), choice.inputs.end());
  routes_.clear();
  for (const std::uint32_t input : choice.inputs) {
    perf::count(input_traffic_[input], message.body().size());
    std::ranges::copy(directory_.entry(input).routes, std::back_inserter(routes_));
  }
  worker_.hand_to_each(routes_, std::move(message));
}

/// Rejects the message if it does not.
inline bool Router::passes_loop_guard(Message& message) {
  Envelope& envelope = envelope_of(message);
  std::uint64_t limit = send_limit_;
  if (properties::find(envelope.properties, suppress_loop_guard) != nullptr) [[unlikely]] {
    limit = LoopGuard::no_limit;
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
