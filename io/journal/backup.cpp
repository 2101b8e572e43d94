#include "io/journal/backup.hpp"

#include <algorithm>
#include <stdexcept>

#include "io/journal/blocks.hpp"
#include "io/journal/listing.hpp"
#include "io/journal/tuning.hpp"

namespace segue::journal {
namespace {

namespace fs = std::filesystem;

constexpr const char* unfinished_copy = "journal.partial";

void copy(File& from, File& to, std::uint64_t size, Blocks& buffer) {
  for (std::uint64_t offset = 0; offset < size; offset += buffer.capacity()) {
    const std::span<char> part(buffer.data(), std::min(buffer.capacity(), round_up(size - offset)));
    if (from.read(offset, part) < std::min(part.size(), size - offset)) {
      throw std::runtime_error("a file of the journal has shrunk while it was being copied");
    }
    to.write(offset, part);
  }
  to.truncate(size);
  to.flush();
}

}  // namespace

void copy_segments(Folder& source, const std::map<Segment, std::uint64_t>& sizes, Reach reach,
                   const fs::path& destination) {
  if (fs::exists(destination / folder_name)) {
    throw std::runtime_error(destination.string() +
                             " has a journal already; choose a new directory");
  }
  // It gets its name last, so that no engine can start on half a copy.
  const std::unique_ptr<Folder> copies = open_folder(destination / unfinished_copy, Claim::create);
  try {
    for (const auto& [name, size] : copies->list()) copies->remove(name);
    Blocks buffer;
    buffer.reserve(tuning::batch_bytes);
    for (const auto& [segment, size] : sizes) {
      copy(*source.open(file_name(segment), Folder::Access::read),
           *copies->open(file_name(segment), Folder::Access::replace), size, buffer);
    }
    if (reach.segment != 0) copies->open(reach.file_name(), Folder::Access::replace);
    copies->flush();
  } catch (...) {
    std::error_code left_behind;
    fs::remove_all(destination / unfinished_copy, left_behind);
    throw;
  }
  const std::unique_ptr<Folder> parent = open_folder(destination, Claim::look);
  parent->rename(unfinished_copy, folder_name);
  parent->flush();
}

void backup(const fs::path& directory, const fs::path& destination) {
  const std::unique_ptr<Folder> folder = open_folder(directory / folder_name, Claim::own);
  const Listing listing = Listing::of(*folder);
  copy_segments(*folder, listing.segments,
                listing.reaches.empty() ? Reach() : listing.reaches.back(), destination);
}

}  // namespace segue::journal
