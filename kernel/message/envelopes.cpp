#include "kernel/message/envelopes.hpp"

#include <stdexcept>

#include "kernel/message/loan.hpp"

namespace segue {

// The envelope is kept apart, among the others. In front of its body it would have a page to
// itself, and routing large messages would miss the TLB at every step.
Message blank_large_message(Pool* pool, std::size_t size) {
  if (size > max_message_bytes) throw std::length_error("a message's body exceeds 1 GiB");
  const Message holder = MessageAccess::adopt(make_holder(pool, size));
  return share_content(pool, holder.body(), nullptr);
}

Message share_content(Pool* pool, std::string_view body, detail::Properties* properties) {
  auto* envelope = Pool::make<Envelope>(pool, sizeof(Envelope));
  retain(holder_of(body.begin()));
  envelope->body = body.data();
  envelope->size = static_cast<std::uint32_t>(body.size());
  envelope->properties = properties::share(properties);
  return MessageAccess::adopt(envelope);
}

void inherit(Envelope& heir, const Envelope& ancestor) noexcept {
  Lineage::release(heir);
  heir.charge = 0;
  heir.input = ancestor.input;
  heir.id = ancestor.id;
  heir.arrival_ns = ancestor.arrival_ns;
  heir.lineage = ancestor.lineage;
  if (Lineage* lineage = Lineage::of(ancestor)) retain(lineage);
}

// NOLINTBEGIN(misc-no-recursion): from an envelope to the holder of its body

void release_attachments(Envelope& envelope) noexcept {
  properties::release(envelope.properties);
  Lineage::release(envelope);
  if (Envelope* holder = holder_of(envelope.body); holder != &envelope) detail::release(holder);
}

void detail::release(Envelope* envelope) noexcept {
  if (envelope->references.load(std::memory_order_acquire) == Loan::reference + 1 &&
      Loan::of(envelope) != nullptr) {
    // A callback is done with its argument. Both references are this thread's, so nothing races.
    envelope->references.store(Loan::reference, std::memory_order_relaxed);
  } else if (let_go(envelope)) {
    destroy(envelope);
  }
}

// NOLINTEND(misc-no-recursion)

}  // namespace segue
