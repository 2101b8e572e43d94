#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include "io/reactor/tuning.hpp"

namespace segue::io {

/// Bytes that are added at the back and used up from the front.
class ByteBuffer {
 public:
  [[nodiscard]] bool empty() const noexcept { return begin_ == end_; }
  [[nodiscard]] std::size_t size() const noexcept { return end_ - begin_; }
  [[nodiscard]] std::string_view view() const noexcept { return {bytes_.get() + begin_, size()}; }

  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    if (capacity_ - end_ < count) [[unlikely]] {
      make_room(count);
    }
    return bytes_.get() + std::exchange(end_, end_ + count);
  }

  void append(std::string_view more) { more.copy(extend(more.size()), more.size()); }

  void consume(std::size_t count) noexcept {
    begin_ += count;
    if (empty()) clear();
  }

  void clear() noexcept {
    begin_ = end_ = 0;
    if (capacity_ > tuning::kept_bytes) *this = {};
  }

 private:
  using Bytes =
      char[];  // NOLINT(*-avoid-c-arrays): a vector would zero what is about to be written

  // Either way at least half the room is free afterwards, so each byte is moved O(1) times.
  [[gnu::noinline]] void make_room(std::size_t count) {
    const std::string_view held = view();
    if (2 * (held.size() + count) <= capacity_) {
      std::memmove(bytes_.get(), held.data(), held.size());
    } else {
      const std::size_t capacity = 2 * (held.size() + count);
      auto larger = std::make_unique_for_overwrite<Bytes>(capacity);
      held.copy(larger.get(), held.size());
      bytes_ = std::move(larger);
      capacity_ = capacity;
    }
    begin_ = 0;
    end_ = held.size();
  }

  std::unique_ptr<Bytes> bytes_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace segue::io
