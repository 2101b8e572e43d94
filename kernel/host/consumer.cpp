#include <segue/consumer.hpp>

#include <tuple>
#include <utility>

#include "kernel/host/lane.hpp"

namespace segue {

Consumer::Consumer(std::shared_ptr<Lane> lane) noexcept : lane_(lane.get(), Vacate{}) {
  lane_.get_deleter().keep_alive = std::move(lane);
}

void Consumer::Vacate::operator()(Lane* lane) noexcept {
  lane->occupied.store(false, std::memory_order_release);  // Pairs with open_consumer().
  keep_alive.reset();
}

std::size_t Consumer::try_receive(std::span<Message> messages) {
  Lane& lane = *lane_;
  const std::size_t filled = lane.next_batch(messages.size());
  std::size_t bytes = 0;
  for (Message& message : messages.first(filled)) {
    message = lane.pop();
    bytes += footprint(envelope_of(message));
  }
  if (filled > 0) {
    lane.release(bytes);
    // The worker sets the flag before it announces sleep, so that fence covers this look too.
    lane.worker_bell().light_fence();
    if (lane.worker_blocked.load(std::memory_order_relaxed)) lane.worker_bell().ring_unfenced();
  }
  return filled;
}

Message Consumer::try_receive() {
  Message message;
  std::ignore = try_receive({&message, 1});
  return message;
}

Message Consumer::receive(std::chrono::nanoseconds timeout) {
  if (lane_->available() == 0 && lane_->host_may_wait()) {
    lane_->wait([this] { return lane_->available() > 0; }, timeout);
  }
  return try_receive();
}

}  // namespace segue
