#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "io/journal/blocks.hpp"
#include "io/journal/disk.hpp"
#include "io/journal/format.hpp"
#include "io/journal/listing.hpp"
#include "io/journal/tuning.hpp"

namespace segue::journal {

/// Reads segments through a few windows. A view outlasts the next read, but no more than that.
class Reader {
 public:
  explicit Reader(Folder& folder, std::size_t least_read = tuning::read_bytes) noexcept
      : folder_(folder), least_read_(least_read) {}

  /// Less than `size` where the file ends. A block that the disk cannot read is all ones.
  std::string_view view(Segment segment, std::uint64_t offset, std::size_t size);

  /// For when a segment has changed from `offset` on.
  void forget(Segment segment, std::uint64_t offset = 0) noexcept;

  /// Gives up all memory and files.
  void rest() noexcept { windows_.clear(); }

  [[nodiscard]] bool has_met_bad_blocks() const noexcept { return has_met_bad_blocks_; }
  [[nodiscard]] Damage damage(Segment segment, std::uint64_t offset, std::string cause) const {
    return {folder_.path_of(file_name(segment)), offset, std::move(cause)};
  }

 private:
  struct Window {
    Segment segment = 0;
    std::uint64_t offset = 0;
    std::size_t size = 0;
    Blocks bytes;
    std::unique_ptr<File> file;
  };

  void fill(Window& window, Segment segment, std::uint64_t offset, std::size_t size);
  std::size_t read_around_bad_blocks(Window& window, std::size_t size);

  Folder& folder_;
  const std::size_t least_read_;
  bool has_met_bad_blocks_ = false;
  std::list<Window> windows_;  // The one used last is first.
};

}  // namespace segue::journal
