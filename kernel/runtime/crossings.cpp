#include "kernel/runtime/crossings.hpp"

#include <algorithm>
#include <utility>

#include "kernel/runtime/tuning.hpp"

namespace segue {

void Crossings::connect(std::size_t index, Crossings& receiver, Doorbell& receiver_bell) {
  outbound_.resize(std::max(outbound_.size(), index + 1));
  outbound_[index].ring = std::make_unique<SpscRing<Hop>>(tuning::crossing_slots);
  outbound_[index].bell = &receiver_bell;
  receiver.inbound_.push_back({outbound_[index].ring.get()});
}

void Crossings::send(Stage& stage, std::size_t index, Batch&& messages) {
  Outbound& out = outbound_[index];
  work_.crossings.add(messages.size());
  while (!messages.empty()) {
    Message message = messages.pop();
    const Hop hop{.stage = &stage, .envelope = MessageAccess::take(message)};
    if (out.parked.empty() && out.ring->has_room()) [[likely]] {
      out.ring->stage(hop);
      out.unpublished = true;
    } else {
      work_.ring_full.add();
      out.parked.push(hop);
    }
  }
  pending_ = true;
}

std::size_t Crossings::receive_inbound() {
  std::size_t received = 0;
  for (auto& [ring, lookahead] : inbound_) {
    const std::size_t count = lookahead.next_batch(*ring, tuning::crossing_batch);
    for (std::size_t left = count; left > 0;) {
      Stage* stage = ring->peek().stage;
      Batch run;
      for (; left > 0 && ring->peek().stage == stage; --left) {
        run.push(MessageAccess::adopt(ring->pop().envelope));
      }
      stage->incidents().crossed.add(run.size());
      work_.messages.add(run.size());
      stage->receive(run.take_all());
    }
    if (count > 0) ring->release();
    received += count;
  }
  return received;
}

std::size_t Crossings::publish_pending() {
  std::size_t work = 0;
  pending_ = false;
  for (Outbound& out : outbound_) {
    for (; !out.parked.empty() && out.ring->has_room(); ++work) {
      out.ring->stage(out.parked.pop());
      out.unpublished = true;
    }
    if (std::exchange(out.unpublished, false)) {
      out.ring->publish();
      out.bell->ring();
      ++work;
    }
    pending_ |= !out.parked.empty();
  }
  return work;
}

}  // namespace segue
