#include "kernel/message/loan.hpp"

namespace segue {

void Loan::pin() noexcept {
  if (body_ != nullptr) return;
  body_ = envelope_->body;
  size_ = envelope_->size;
  properties_ = properties::share(envelope_->properties);
  if (Envelope* holder = holder_of(body_); holder != envelope_) retain(holder);
}

void Loan::unpin() noexcept {
  if (Envelope* holder = holder_of(body_); holder != envelope_) detail::release(holder);
  properties::release(properties_);
}

// From the heap, since the failure may have been that the pool ran out.
Message Loan::original() {
  pin();
  Message message = share_content(nullptr, {body_, size_}, nullptr);
  Envelope& envelope = envelope_of(message);
  inherit(envelope, *envelope_);
  envelope.charge = envelope_->charge;
  for (const properties::Entry& entry : properties::Entries(properties_, properties_used_)) {
    properties::add(envelope.properties, entry.key, entry.value(), nullptr);
  }
  return message;
}

}  // namespace segue
