#include "io/reactor/send_queue.hpp"

#include <algorithm>
#include <climits>
#include <utility>

namespace segue::io {

void SendQueue::refer_to(const Message& message) {
  filling_.bodies.push_back({.position = filling_.bytes.size(), .message = message.copy()});
  queued_ += message.body().size();
}

msghdr& SendQueue::next() {
  if (pieces_.empty()) {
    std::swap(filling_, sending_);
    const std::string_view bytes = sending_.bytes.view();
    std::size_t done = 0;
    for (const auto& [position, message] : sending_.bodies) {
      add_piece(bytes.substr(done, position - done));
      add_piece(message.body());
      done = position;
    }
    add_piece(bytes.substr(done));
  }
  header_.msg_iov = &pieces_[next_piece_];
  header_.msg_iovlen = std::min<std::size_t>(pieces_.size() - next_piece_, IOV_MAX);
  return header_;
}

void SendQueue::add_piece(std::string_view piece) {
  if (piece.empty()) return;
  // NOLINTNEXTLINE(*-const-cast): iovec serves reading too, and so has no const
  pieces_.push_back({.iov_base = const_cast<char*>(piece.data()), .iov_len = piece.size()});
}

void SendQueue::advance(std::size_t bytes) noexcept {
  sent_ += bytes;
  while (bytes > 0) {
    iovec& piece = pieces_[next_piece_];
    const std::size_t part = std::min(bytes, piece.iov_len);
    piece = {.iov_base = static_cast<char*>(piece.iov_base) + part,
             .iov_len = piece.iov_len - part};
    bytes -= part;
    if (piece.iov_len == 0) ++next_piece_;
  }
  if (next_piece_ < pieces_.size()) return;
  sending_.clear();
  pieces_.clear();
  next_piece_ = 0;
}

void SendQueue::discard() noexcept {
  filling_.clear();
  sending_.clear();
  pieces_.clear();
  next_piece_ = 0;
  queued_ = sent_;
}

}  // namespace segue::io
