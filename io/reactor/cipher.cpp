#include "io/reactor/cipher.hpp"

#include <array>
#include <span>

namespace segue::io {

void Cipher::take_from(SendQueue& clear) {
  if (phase_ == Phase::failed) {
    taken_ = 0;
    return clear.discard();
  }
  if (!has_greeted_ || taken_ > 0 || clear.unsent() == 0) return;

  // A record costs as much as a kilobyte does, so short pieces share one.
  std::array<char, record_bytes> gathered;  // NOLINT(*-member-init): only `filled` of it is read
  std::size_t filled = 0;
  const msghdr& header = clear.next();
  for (const iovec& each : std::span(header.msg_iov, header.msg_iovlen)) {
    std::string_view piece(static_cast<const char*>(each.iov_base), each.iov_len);
    for (std::size_t size = 0; !piece.empty() && taken_ < tuning::reap_bytes;
         piece.remove_prefix(size)) {
      size = std::min(piece.size(), record_bytes - filled);
      taken_ += size;
      if (size == record_bytes) {
        encrypt(piece.substr(0, size));
        continue;
      }
      filled += piece.copy(&gathered[filled], size);
      if (filled == record_bytes) encrypt({gathered.data(), std::exchange(filled, 0)});
    }
  }
  if (filled > 0) encrypt({gathered.data(), filled});
  taken_until_ = wire_.queued();
}

void Cipher::note_sent(std::size_t bytes, SendQueue& clear) noexcept {
  wire_.advance(bytes);
  if (phase_ != Phase::failed && taken_ > 0 && wire_.sent() >= taken_until_) {
    clear.advance(std::exchange(taken_, 0));
  }
}

}  // namespace segue::io
