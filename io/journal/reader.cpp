#include "io/journal/reader.hpp"

#include <algorithm>

namespace segue::journal {

std::string_view Reader::view(Segment segment, std::uint64_t offset, std::size_t size) {
  auto window = std::ranges::find_if(windows_, [&](const Window& each) {
    return each.segment == segment && offset >= each.offset &&
           offset + size <= each.offset + each.size;
  });
  if (window == windows_.end()) {
    if (windows_.size() < tuning::kept_reads) windows_.emplace_back();
    fill(*(window = std::prev(windows_.end())), segment, offset, size);
  }
  windows_.splice(windows_.begin(), windows_, window);
  const std::string_view all(window->bytes.data(), window->size);
  return all.substr(std::min(offset - window->offset, all.size()), size);
}

void Reader::fill(Window& window, Segment segment, std::uint64_t offset, std::size_t size) {
  for (Window& other : windows_) {  // Only one window at a time stays large.
    if (&other != &windows_.front() && other.bytes.capacity() > 2 * tuning::read_bytes) other = {};
  }
  window.size = 0;
  if (window.segment != segment) {
    window.file = folder_.open(file_name(segment), Folder::Access::read);
    window.segment = segment;
  }
  window.offset = round_down(offset);
  const std::size_t wanted = std::max(round_up(offset + size) - window.offset, least_read_);
  window.bytes.reserve(wanted);
  try {
    window.size = window.file->read(window.offset, {window.bytes.data(), wanted});
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::io_error) throw;
    window.size = read_around_bad_blocks(window, wanted);
  }
}

std::size_t Reader::read_around_bad_blocks(Window& window, std::size_t size) {
  for (std::size_t done = 0; done < size; done += block_bytes) {
    const std::span<char> block(window.bytes.data() + done, block_bytes);
    try {
      if (const std::size_t more = window.file->read(window.offset + done, block);
          more < block_bytes) {
        return done + more;
      }
    } catch (const std::system_error&) {
      std::ranges::fill(block, '\xFF');
      has_met_bad_blocks_ = true;
    }
  }
  return size;
}

void Reader::forget(Segment segment, std::uint64_t offset) noexcept {
  for (Window& window : windows_) {
    if (window.segment != segment) continue;
    window.size = std::min(window.size, offset - std::min(offset, window.offset));
    if (offset == 0) window = {};  // An open file would keep its space.
  }
}

}  // namespace segue::journal
