#pragma once

#include <string>
#include <vector>

#include "io/journal/archive.hpp"
#include "io/journal/parking.hpp"
#include "io/journal/residents.hpp"
#include "kernel/runtime/clock.hpp"

namespace segue::journal {

/// Turns the workers' notes into records.
///
/// Each step of a message's path gets a small record at once. Its entry, which is what recovery
/// reads, is written only for the queue that it has reached when the pages at hand end. A body is
/// written once, and all later records refer to it.
class Scribe {
 public:
  Scribe(Archive& archive, Residents& residents, Parking& parking, Clock& clock) noexcept
      : archive_(archive), residents_(residents), parking_(parking), clock_(clock) {}

  /// The page must stay until `settle`.
  void take(Page& page);

  /// Writes the entries. Only then may the batch be flushed.
  void settle();

 private:
  struct Move {
    Resident* resident;  // Null if it has moved on since.
    const Note* queued;
    Note* parked;
  };

  void take(Note& note);
  void make(Kind kind, const Note& note, Resident& resident, bool has_new_body);
  void leave(Resident& resident);
  void edit(const Note& note);
  void write_entry(const Note& queued, Resident& resident);
  std::string& properties_of(const Message& message);
  std::string_view properties_if_changed(const Message& message, Resident& resident);

  Archive& archive_;
  Residents& residents_;
  Parking& parking_;
  Clock& clock_;
  std::vector<Move> moves_;
  std::string scratch_;
};

}  // namespace segue::journal
