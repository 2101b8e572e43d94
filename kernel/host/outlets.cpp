#include "kernel/host/outlets.hpp"

#include <stdexcept>
#include <utility>

namespace segue {

bool CallbackOutlet::offer(Message& message) {
  const Charge charge = Charge::of(message);
  const std::size_t bytes = message.body().size();
  Loan loan(message);
  try {
    callback_(std::move(message));
    output_.delivered(charge, bytes);
  } catch (...) {
    reject(loan);
  }
  return true;
}

[[gnu::cold, gnu::noinline]] void CallbackOutlet::reject(const Loan& loan) {
  output_.reject({.message = loan.original(), .cause = current_exception_text()});
}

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

bool ConsumerOutlet::offer(Message& message) {
  if (!lane_->has_room()) [[unlikely]] {
    lane_->worker_blocked.store(true, std::memory_order_relaxed);
    output_.worker().watch(*this);
    return false;
  }
  output_.delivered(Charge::of(message), message.body().size());
  lane_->stage(std::move(message));
  lane_->publish();
  lane_->host_bell().ring_unfenced();
  return true;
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
