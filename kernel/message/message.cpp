#include <segue/message.hpp>

#include "kernel/message/envelopes.hpp"
#include "kernel/message/lineage.hpp"
#include "kernel/message/loan.hpp"
#include "kernel/message/properties.hpp"

namespace segue {
namespace {

/// The message's envelope, once it is safe for it to let go of its body or properties.
Envelope& writable(Message& message) {
  Envelope& envelope = envelope_of(message);
  if (Loan* loan = Loan::of(&envelope)) {
    loan->pin();
  } else if (envelope.references.load(std::memory_order_acquire) >= Loan::reference) {
    // A callback has passed it to this thread and not yet returned: its worker may still read it.
    message = message.copy();
  }
  return envelope_of(message);
}

/// An envelope holds no reference to itself.
void share_body(Envelope& envelope, std::string_view body) noexcept {
  Envelope* old_holder = holder_of(std::exchange(envelope.body, body.begin()));
  envelope.size = static_cast<std::uint32_t>(body.size());
  if (Envelope* holder = holder_of(envelope.body); holder != &envelope) retain(holder);
  if (old_holder != &envelope) detail::release(old_holder);
}

template <auto write>
[[gnu::noinline]] void rewrite(Message& message, Key key, std::string_view value) {
  write(writable(message).properties, key, value, Pool::current);
}

}  // namespace

void Message::set_body(std::string_view bytes) {
  const Message fresh = new_message(Pool::current, bytes);
  share_body(writable(*this), fresh.body());
}

void Message::assign(const Message& other) {
  Envelope& envelope = writable(*this);
  share_body(envelope, other.body());
  properties::release(
      std::exchange(envelope.properties, properties::share(other.envelope_->properties)));
}

MessageId Message::origin_id() const noexcept {
  const Lineage* lineage = Lineage::of(*envelope_);
  return lineage != nullptr ? lineage->origin_id : id();
}

std::optional<std::string_view> Message::get(Key key) const noexcept {
  const properties::Entry* entry = properties::find(envelope_->properties, key);
  return entry != nullptr ? std::optional(entry->value()) : std::nullopt;
}

std::vector<std::string_view> Message::get_all(Key key) const {
  std::vector<std::string_view> values;
  for (const properties::Entry& entry : properties::Entries(envelope_->properties)) {
    if (entry.key == key) values.push_back(entry.value());
  }
  return values;
}

std::vector<Property> Message::properties() const {
  std::vector<Property> all;
  for (const properties::Entry& entry : properties::Entries(envelope_->properties)) {
    all.push_back({.key = entry.key, .value = entry.value()});
  }
  return all;
}

void Message::set(Key key, std::string_view value) {
  detail::Properties* block = envelope_->properties;
  if (properties::can_append(block, value) && properties::find(block, key) == nullptr) {
    return properties::append(*block, key, value);
  }
  rewrite<properties::set>(*this, key, value);
}

void Message::add(Key key, std::string_view value) {
  detail::Properties* block = envelope_->properties;
  if (properties::can_append(block, value)) return properties::append(*block, key, value);
  rewrite<properties::add>(*this, key, value);
}

void Message::erase(Key key) {
  if (get(key)) properties::erase(writable(*this).properties, key, Pool::current);
}

Message Message::copy() const {
  Message twin = share_content(Pool::current, body(), envelope_->properties);
  inherit(*twin.envelope_, *envelope_);
  return twin;
}

}  // namespace segue
