#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <segue/directory.hpp>

#include "io/directory/place.hpp"

namespace segue::directory {

/// Finds the complete files of a directory, oldest first. Its calls block, and throw.
class Inbox {
 public:
  /// A file that has any other is another file.
  struct Version {
    std::int64_t modified_ns = 0;
    std::int64_t changed_ns = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;

    bool operator==(const Version&) const = default;

    /// Another link or another mode changes only `changed_ns`, but so can a copy made over it.
    [[nodiscard]] bool may_hold_the_same_as(const Version& other) const noexcept {
      return modified_ns == other.modified_ns && inode == other.inode && size == other.size;
    }
  };

  struct File {
    std::string name;
    Version version;
    std::string bytes{};
    std::size_t digest = 0;  ///< Of the bytes, which go with the message.
    MessageId id = 0;
  };

  struct Haul {
    std::deque<File> files;
    std::vector<std::string> complaints;  ///< Each is made once.
  };

  explicit Inbox(Options options) noexcept : options_(std::move(options)) {}

  /// Deletes or moves these, whose messages are safe, and those for which that has failed before.
  void dispose_of(const std::vector<File>& files);

  /// Reads the next few.
  Haul read();

  /// Has the next read begin at the oldest again.
  void forget() noexcept { ready_.clear(); }

 private:
  struct Sighting {
    Version version;
    std::chrono::steady_clock::time_point since;
    bool has_complained = false;
  };

  void scan(const Place& place);
  bool load(const Place& place, File& file) const;

  const Options options_;
  std::unordered_map<std::string, Sighting> seen_;
  std::deque<File> ready_;
  std::deque<File> done_;
};

}  // namespace segue::directory
