#include "kernel/host/outlets.hpp"

#include <stdexcept>
#include <utility>

#include "kernel/message/loan.hpp"

namespace segue {

namespace {

[[gnu::cold, gnu::noinline]] void reject_for_exception(Output& output, Message&& message) {
  output.reject({.message = std::move(message), .cause = current_exception_text()});
}

}  // namespace

// Each returns whether the callback did.

template <>
[[gnu::always_inline]] inline bool CallbackOutlet<const Message&>::call(Message& message) {
  try {
    callback_(message);
  } catch (...) {
    reject_for_exception(output_, std::move(message));
    return false;
  }
  if (Envelope* envelope = MessageAccess::take(message); let_go(envelope)) destroy(envelope);
  return true;
}

template <>
[[gnu::always_inline]] inline bool CallbackOutlet<Message>::call(Message& message) {
  Loan loan(message);
  try {
    callback_(std::move(message));
  } catch (...) {
    reject_for_exception(output_, loan.original());
    return false;
  }
  return true;
}

template <class Argument>
void CallbackOutlet<Argument>::offer(Batch& offered) {
  Batch messages = offered.take_all();
  Ledger& ledger = output_.worker().ledger();
  std::size_t delivered = messages.size();
  std::size_t bytes = messages.bytes();
  while (!messages.empty()) {
    Message message = messages.pop();
    const Charge charge = Charge::of(message);
    const std::size_t size = message.body().size();
    if (call(message)) [[likely]] {
      ledger.refund(charge);
      continue;
    }
    --delivered;
    bytes -= size;
    if (!output_.is_running()) break;
  }
  output_.count(delivered - messages.size(), bytes - messages.bytes());
  offered.append(std::move(messages));
}

template class CallbackOutlet<Message>;
template class CallbackOutlet<const Message&>;

ConsumerOutlet::ConsumerOutlet(Output& output)
    : output_(output),
      lane_(std::make_shared<Lane>(output.worker().mailbox(),
                                   output.worker().commons().options.threads, tuning::lane_bytes)) {
}

Consumer ConsumerOutlet::open_consumer() {
  if (lane_->occupied.exchange(true, std::memory_order_acquire)) {  // Pairs with Consumer::Vacate.
    throw std::logic_error(output_.name() + " has a consumer already");
  }
  return Consumer(lane_);
}

void ConsumerOutlet::offer(Batch& messages) {
  while (!messages.empty() && lane_->has_room()) {
    Message message = messages.pop();
    output_.delivered(Charge::of(message), message.body().size());
    lane_->stage(std::move(message));
  }
  lane_->publish();
  lane_->host_bell().ring_unfenced();
  if (!messages.empty()) {
    lane_->worker_blocked.store(true, std::memory_order_relaxed);
    output_.worker().watch(*this);
  }
}

std::size_t ConsumerOutlet::poll() {
  if (!lane_->has_room()) return 0;
  lane_->worker_blocked.store(false, std::memory_order_relaxed);
  output_.worker().unwatch(*this);
  output_.wake();
  return 1;
}

void ConsumerOutlet::close() {
  lane_->closed.store(true, std::memory_order_release);  // Pairs with Lane::wait().
  lane_->host_bell().ring();
}

}  // namespace segue
