#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "io/framing/framer.hpp"
#include "io/reactor/byte_buffer.hpp"
#include "io/reactor/tuning.hpp"

namespace segue::io {

/// Cuts one connection's stream, however it was divided on the way. Frames are read where they lie
/// in the receive buffer; only what is left over is copied, so the buffer can go straight back.
class FrameReader {
 public:
  /// Calls `take` for each cut of what was held and then `bytes`, until it returns false. That cut
  /// and the rest are then held for the next call. `take` must not use this reader. The cutter
  /// is a `Framer`, or has a `cut` like that.
  template <class Cutter, class Take>
  void read(Cutter& cutter, std::string_view bytes, Take take) {
    if (!held_.empty() && !read_held(cutter, bytes, take)) return hold(bytes);
    searched_ = 0;
    cut_all(cutter, bytes, take);
    hold(bytes);
  }

  void hold(std::string_view bytes) { held_.append(bytes); }
  [[nodiscard]] std::string_view rest() const noexcept { return held_.view(); }
  [[nodiscard]] std::size_t held() const noexcept { return held_.size(); }

  void clear() noexcept {
    held_.release();
    searched_ = 0;
  }

 private:
  static constexpr std::size_t least_borrowed = 512;

  /// Removes from `bytes` what was taken. Returns false if `take` refused.
  template <class Cutter, class Take>
  bool cut_all(Cutter& cutter, std::string_view& bytes, Take& take) {
    while (!bytes.empty()) {
      const Cut cut = cutter.cut(bytes, std::exchange(searched_, 0));
      if (cut.kind == Cut::Kind::incomplete) {
        searched_ = bytes.size();
        break;
      }
      if (!take(cut)) return false;
      bytes.remove_prefix(cut.length);
    }
    return true;
  }

  /// Borrows from `bytes` until what was held is used up, and then gives back what it did not need.
  /// Returns false if something is still held.
  template <class Cutter, class Take>
  bool read_held(Cutter& cutter, std::string_view& bytes, Take& take) {
    const std::string_view all = bytes;
    do {  // NOLINT(cppcoreguidelines-avoid-do-while): what is held is cut even with no new bytes
      const std::string_view borrowed = bytes.substr(0, std::max(held_.size(), least_borrowed));
      held_.append(borrowed);
      bytes.remove_prefix(borrowed.size());

      std::string_view rest = held_.view();
      const bool willing = cut_all(cutter, rest, take);
      if (willing && rest.size() <= all.size() - bytes.size()) {
        bytes = all.substr(all.size() - bytes.size() - rest.size());
        held_.clear();
        return true;
      }
      held_.consume(held_.size() - rest.size());
      if (!willing) return false;
    } while (!bytes.empty());
    return false;
  }

  ByteBuffer held_{tuning::kept_receive_bytes};
  std::size_t searched_ = 0;
};

}  // namespace segue::io
