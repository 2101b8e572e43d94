#pragma once

#include <cstdint>
#include <memory_resource>
#include <unordered_map>

#include "io/journal/format.hpp"

namespace segue::journal {

/// What the journal knows of a message that is in memory, so that workers need give only its id.
struct Resident {
  MessageId origin_id = 0;
  std::int64_t arrival_ns = 0;
  Place body{};
  Label input = 0;

  Label queue = 0;  ///< Zero while it has no entry.
  std::uint64_t position = 0;

  /// One more than the number of its move, if that is yet to get an entry.
  std::size_t move = 0;

  /// A hash of its properties as history last had them. Zero for none, and one if not known.
  std::uint64_t recorded_properties = 1;

  static Resident of(const Entry& entry) noexcept {
    return {entry.origin_id, entry.arrival_ns, entry.body,
            entry.input,     entry.queue,      entry.position};
  }
};

using Residents = std::pmr::unordered_map<MessageId, Resident>;

}  // namespace segue::journal
