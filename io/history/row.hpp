#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/history/terms.hpp"
#include "io/journal/format.hpp"

namespace segue::history {

/// A step, and where the journal has the message as it then was.
struct Mark {
  std::int64_t time_ns = 0;
  journal::Place properties{};  ///< A record that lists them, and has any reason.
  journal::Place body{};
  Label where = 0;
  Event event = Event::admitted;
  std::uint8_t unused = 0;
  std::uint16_t unused_too = 0;
};

/// The segment in which a stay last moved, and below that its turn there. So all that the index has
/// of one segment lies together, is quick to add to, and goes when the segment does.
using RowNumber = std::uint64_t;

constexpr RowNumber row_number(journal::Segment segment, std::uint32_t turn) noexcept {
  return (RowNumber{segment} << 32U) | turn;
}

/// A stay, as the index keeps it. Rights are by locker, so a row has nothing of any other.
struct Row {
  RowNumber number = 0;  ///< Zero until it is stored.
  MessageId id = 0;
  MessageId parent = 0;
  MessageId batch = 0;
  std::uint64_t ordinal = 0;  ///< Among the stays of its message.
  Term locker = 0;            ///< Zero while no step has told.
  Event state = Event::queued;
  std::vector<Mark> marks{};

  Terms of_properties{};  ///< As they are now.
  Terms of_body{};
  Terms of_past{};  ///< Its components, and what it has had before.

  template <class Visit>
  void for_each_term(Visit visit) const {
    visit(locker);
    visit(term::state(state));
    for (const Terms* terms : {&of_properties, &of_body, &of_past}) {
      for (const Term each : *terms) visit(each);
    }
  }

  /// All but its number.
  void pack(std::string& out) const;
  static Row unpack(RowNumber number, std::string_view packed);
};

}  // namespace segue::history
