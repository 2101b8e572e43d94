#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <segue/message.hpp>

#include "io/reactor/byte_buffer.hpp"
#include "io/reactor/tuning.hpp"

namespace segue::io {

/// What a socket has yet to send. One batch stands still for the kernel while the next fills, so
/// all that gathers during a send goes out in the next one.
class SendQueue {
 public:
  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    queued_ += count;
    return filling_.bytes.extend(count);
  }

  void append(std::string_view bytes) { bytes.copy(extend(bytes.size()), bytes.size()); }

  /// Fetches where the next `count` bytes will go, for when other work has pushed it out of the
  /// cache.
  void prepare(std::size_t count) const noexcept {
    const char* end = filling_.bytes.view().end();
    for (std::size_t at = 0; at < std::min({count, tuning::gather_bytes, filling_.bytes.room()});
         at += detail::cache_line) {
      detail::prefetch_to_write(end + at);
    }
  }

  /// Adds a body without copying it.
  void refer_to(const Message& message);

  /// Positions in the stream, counted from its start.
  [[nodiscard]] std::uint64_t queued() const noexcept { return queued_; }
  [[nodiscard]] std::uint64_t sent() const noexcept { return sent_; }
  [[nodiscard]] std::size_t unsent() const noexcept { return queued_ - sent_; }

  /// The next send. It stays valid until `advance` or `discard`. Requires `unsent() > 0`.
  msghdr& next();
  void advance(std::size_t bytes) noexcept;

  /// Forgets what is unsent.
  void discard() noexcept;

 private:
  struct Batch {
    struct Body {
      std::size_t position;  // Among `bytes`.
      Message message;
    };
    ByteBuffer bytes{tuning::kept_send_bytes};
    std::vector<Body> bodies;

    void clear() noexcept {
      bytes.clear();
      bodies.clear();
    }
  };

  void add_piece(std::string_view piece);

  Batch filling_;
  Batch sending_;
  std::vector<iovec> pieces_;  // Of `sending_`.
  std::size_t next_piece_ = 0;
  msghdr header_{};
  std::uint64_t queued_ = 0;
  std::uint64_t sent_ = 0;
};

}  // namespace segue::io
