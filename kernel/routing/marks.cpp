#include "kernel/routing/marks.hpp"

#include <algorithm>
#include <charconv>

#include <segue/text.hpp>

#include "kernel/runtime/worker.hpp"

namespace segue::marks {
namespace {

constexpr Key hops_key = BuiltInKeys::key(BuiltInKeys::hops);
constexpr Key resent_key = BuiltInKeys::key(BuiltInKeys::resent);

constexpr std::int64_t most_hops = 1000;

// A loop that also makes copies would fill any machine long before one of them had made its hops.
// So those that have come further than routes without a loop go share a count as well.
constexpr std::int64_t deep = 10;
constexpr std::uint32_t most_deep_hops = 100'000;

std::int64_t number_in(const Envelope& envelope, Key key, std::int64_t otherwise) noexcept {
  if (const properties::Entry* entry = properties::find(envelope.properties, key)) {
    std::from_chars(entry->value().begin(), entry->value().end(), otherwise);
  }
  return otherwise;
}

void set_number(Envelope& envelope, Key key, std::int64_t number, Worker& worker) {
  properties::set(envelope.properties, key, std::to_string(number), worker.pool());
}

}  // namespace

std::optional<std::string> count_hop(Message& message, Worker& worker) {
  std::optional<std::string> cause = count_hop_in(message, worker);
  worker.ledger().charge(envelope_of(message));
  return cause;
}

std::optional<std::string> count_hop_in(Message& message, Worker& worker) {
  Envelope& envelope = envelope_of(message);
  const std::int64_t hops = std::max<std::int64_t>(number_in(envelope, hops_key, 0), 0);
  Lineage* family = hops >= deep ? Lineage::of(envelope) : nullptr;
  if (hops >= most_hops || (family != nullptr && ++family->deep_hops > most_deep_hops)) {
    return text::join(hops >= most_hops ? "this message has made 1,000"
                                        : "this message and its copies have made 100,000",
                      " hops by continued routing, cross-route connectors and streams, which is "
                      "the limit and suggests a loop");
  }
  set_number(envelope, hops_key, hops + 1, worker);
  return std::nullopt;
}

bool inherit_hops(Envelope& batch, std::span<const Message> members, Worker& worker) {
  std::int64_t most = 0;
  for (const Message& member : members) {
    most = std::max(most, number_in(envelope_of(member), hops_key, 0));
  }
  if (most > 0) set_number(batch, hops_key, most, worker);
  return most >= deep;
}

std::optional<std::string> check_age(const Envelope& envelope, std::chrono::nanoseconds max_age,
                                     Worker& worker) {
  const std::int64_t since = number_in(envelope, resent_key, envelope.arrival_ns);
  if (since >= worker.arrival_ns() - max_age.count()) return std::nullopt;
  return "the message is older than the max_age of " + text::duration(max_age);
}

void renew(Message& message, Age age, Worker& worker) {
  Envelope& envelope = envelope_of(message);
  properties::erase(envelope.properties, hops_key, worker.pool());
  if (age == Age::limited) set_number(envelope, resent_key, worker.arrival_ns(), worker);
  worker.ledger().charge(envelope);
}

void trace(Message& message, std::string_view place, Worker& worker) {
  properties::add(envelope_of(message).properties, traced_path, place, worker.pool());
  worker.ledger().charge(envelope_of(message));
}

}  // namespace segue::marks
