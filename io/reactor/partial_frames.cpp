#include "io/reactor/partial_frames.hpp"

#include <utility>

namespace segue::io {

void PartialFrames::record(Holder& holder, std::size_t bytes) {
  if (holder.bytes_ == 0) {
    holder.place_ = holders_.size();
    holders_.push_back(&holder);
  } else if (bytes == 0) {
    holders_.back()->place_ = holder.place_;
    holders_[holder.place_] = holders_.back();
    holders_.pop_back();
  }
  total_ += bytes - std::exchange(holder.bytes_, bytes);
}

// If none has stalled, the largest of all must go: otherwise none could ever finish.
void PartialFrames::evict_one() {
  Holder& victim = **std::ranges::max_element(holders_, {}, [](const Holder* holder) {
    return std::pair(holder->is_stalled(), holder->bytes_);
  });
  record(victim, 0);
  victim.evict();
}

}  // namespace segue::io
