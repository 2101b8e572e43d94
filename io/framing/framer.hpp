#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <segue/framing.hpp>
#include <segue/message.hpp>
#include <segue/problem.hpp>

#include "io/reactor/send_queue.hpp"

namespace segue::io {

/// What stands at the front of a stream.
struct Cut {
  enum class Kind : std::uint8_t {
    incomplete,  ///< More bytes are needed to tell.
    frame,
    filler,     ///< White space between frames.
    noise,      ///< Anything else between frames.
    abandoned,  ///< Half a frame, followed by the start of another.
    unfit,      ///< The beginning of a frame that is refused, as for its size. It ends the stream.
  };

  Kind kind = Kind::incomplete;
  std::size_t length = 0;      ///< How much of the stream it takes.
  std::string_view content{};  ///< Of a frame, or as much as has come of an unfit one.
};

/// Reads and writes one framing. It keeps no state, so all connections of a point share it.
class Framer {
 public:
  Framer(Framing framing, std::size_t max_frame);

  /// `searched` is how many of these bytes an earlier call found incomplete. They are not searched
  /// again, which keeps the time for a large frame linear.
  [[nodiscard]] Cut cut(std::string_view bytes, std::size_t searched) const noexcept;

  /// False if a receiver would take `content` for something other than one whole frame.
  [[nodiscard]] bool can_carry(std::string_view content) const;

  /// The same for equal framings. Whatever one of them has cut as a frame, each can carry.
  [[nodiscard]] Key identity() const noexcept { return identity_; }

  [[nodiscard]] std::size_t framed_size(std::size_t content_size) const noexcept {
    return head_size_ + content_size + framing_.end.size();
  }
  void write(char* out, std::string_view content) const noexcept;
  void write(SendQueue& out, std::string_view content) const;
  void write(SendQueue& out, const Message& message) const;

  [[nodiscard]] std::size_t max_frame() const noexcept { return max_frame_; }

 private:
  [[nodiscard]] std::size_t find_delimiter(std::string_view bytes, std::size_t from) const noexcept;
  [[nodiscard]] Cut cut_delimited(std::string_view bytes, std::size_t searched) const noexcept;
  [[nodiscard]] Cut cut_between_frames(std::string_view bytes) const noexcept;
  [[nodiscard]] Cut cut_prefixed(std::string_view bytes) const noexcept;
  [[nodiscard]] unsigned shift_of_length_byte(std::size_t place) const noexcept;
  char* write_head(char* out, std::size_t content_size) const noexcept;

  const Framing framing_;
  const std::size_t max_frame_;
  const std::size_t head_size_;
  const bool start_interrupts_;
  const Key identity_;
};

std::vector<Problem> check(const Framing& framing);

}  // namespace segue::io
