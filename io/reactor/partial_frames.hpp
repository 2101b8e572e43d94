#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace segue::io {

/// The budget that the unfinished frames of one worker's connections share.
class PartialFrames {
 public:
  class Holder {
   public:
    /// Whether its peer has stopped sending for now.
    [[nodiscard]] virtual bool is_stalled() const = 0;

    /// Give up the frame, and with it the connection.
    virtual void evict() = 0;

   protected:
    ~Holder() = default;

   private:
    friend class PartialFrames;
    std::size_t bytes_ = 0;
    std::size_t place_ = 0;
  };

  explicit PartialFrames(std::size_t limit) noexcept : limit_(limit) {}

  void allow_frames_of(std::size_t bytes) noexcept { limit_ = std::max(limit_, 2 * bytes); }

  /// Records what a connection holds now. That may evict any holder, this one included.
  void update(Holder& holder, std::size_t bytes) {
    if (bytes == holder.bytes_) return;
    const bool grew = bytes > holder.bytes_;
    record(holder, bytes);
    while (grew && total_ > limit_) evict_one();
  }

 private:
  void record(Holder& holder, std::size_t bytes);
  void evict_one();

  std::size_t limit_;
  std::size_t total_ = 0;
  std::vector<Holder*> holders_;  // Those that hold anything.
};

}  // namespace segue::io
