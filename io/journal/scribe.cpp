#include "io/journal/scribe.hpp"

#include <span>
#include <utility>

#include "kernel/routing/loop_guard.hpp"

namespace segue::journal {
namespace {

std::uint64_t hash_of_properties(std::string_view written) noexcept {
  return written.size() == sizeof(std::uint32_t) ? 0 : std::hash<std::string_view>()(written);
}

}  // namespace

void Scribe::take(Page& page) {
  for (Request* request : page.recalled) parking_.recall(*request);
  for (Request* request : page.requests) parking_.ask(*request);
  for (const auto& [component, standing] : page.standings) archive_.write(component, standing);
  for (const auto& [filter, sighting] : page.sightings) archive_.write(filter, sighting);
  const std::span<Note> notes = page.notes;
  for (std::size_t index = 0; index < notes.size(); ++index) {
    // They have waited out a flush, and left the cache meanwhile.
    if (index + 4 < notes.size() && notes[index + 4].content) {
      detail::prefetch(&envelope_of(notes[index + 4].content));
    }
    if (index + 2 < notes.size() && notes[index + 2].kind == Note::Kind::admitted) {
      prefetch_body(envelope_of(notes[index + 2].content));
    }
    take(notes[index]);
  }
}

void Scribe::take(Note& note) {
  switch (note.kind) {
    case Note::Kind::admitted: {
      Resident& resident = residents_[note.id] = {
          .origin_id = note.id, .arrival_ns = note.time_ns, .input = note.label};
      return make(Kind::admitted, note, resident, true);
    }
    case Note::Kind::derived: {
      const Resident& parent = residents_.at(note.detail);
      Resident& child =
          residents_[note.id] = {parent.origin_id, parent.arrival_ns, parent.body, parent.input};
      child.recorded_properties = parent.recorded_properties;
      return make(Kind::derived, note, child, static_cast<bool>(note.content));
    }
    case Note::Kind::changed:
      return make(Kind::changed, note, residents_.at(note.id), note.detail != 0);
    case Note::Kind::queued: {
      Resident& resident = residents_.at(note.id);
      archive_.write_step(Kind::passed, {note.id, note.time_ns, note.label},
                          properties_if_changed(note.content, resident));
      leave(resident);
      moves_.push_back({&resident, &note, nullptr});
      resident.move = moves_.size();
      return;
    }
    case Note::Kind::parked: {
      const Resident& resident = residents_.at(note.id);
      if (resident.move == 0) return parking_.park(note.id, resident, std::move(note.content));
      moves_[resident.move - 1].parked = &note;
      return;
    }
    case Note::Kind::finished:
      archive_.write_step(Kind::finished, {note.id, note.time_ns, note.label,
                                           static_cast<std::uint32_t>(note.detail)});
      leave(residents_.at(note.id));
      residents_.erase(note.id);
      return;
    case Note::Kind::withdrawn:
      return parking_.withdraw(note.label, note.detail);
    case Note::Kind::edited:
      return edit(note);
  }
}

void Scribe::make(Kind kind, const Note& note, Resident& resident, bool has_new_body) {
  if (has_new_body) resident.body = archive_.write_body(note.content.body());
  archive_.write_version(kind,
                         {.step = {note.id, note.time_ns, note.label},
                          .parent_id = kind == Kind::derived ? note.detail : 0,
                          .body = resident.body},
                         properties_of(note.content));
  if (note.content) resident.recorded_properties = hash_of_properties(scratch_);
}

// Routers, error connectors and operators change them without a note.
std::string_view Scribe::properties_if_changed(const Message& message, Resident& resident) {
  if (!message && resident.recorded_properties == 0) return {};
  const std::uint64_t hash = hash_of_properties(properties_of(message));
  if (std::exchange(resident.recorded_properties, hash) == hash) return {};
  return scratch_;
}

void Scribe::leave(Resident& resident) {
  if (resident.move != 0) {
    moves_[std::exchange(resident.move, 0) - 1].resident = nullptr;
  } else if (resident.queue != 0) {
    archive_.dequeue(std::exchange(resident.queue, 0), resident.position);
  }
}

void Scribe::edit(const Note& note) {
  if (!parking_.has(note.label, note.detail)) return;  // It went while this waited for room.
  parking_.evict(note.label);
  auto [entry, rest] = archive_.read(note.label, note.detail);
  Fields fields(rest);
  fields.skip_properties();
  const std::string reason(fields.rest());
  if (archive_.read_body(entry) != note.content.body()) {
    entry.body = archive_.write_body(note.content.body());
  }
  archive_.write_version(Kind::changed, {.step = {note.id, note.time_ns}, .body = entry.body},
                         properties_of(note.content));
  archive_.enqueue(entry, scratch_ += reason);
}

void Scribe::settle() {
  archive_.settle();
  for (const auto [resident, queued, parked] : moves_) {
    if (resident == nullptr) continue;
    write_entry(*queued, *resident);
    if (parked != nullptr) parking_.park(queued->id, *resident, std::move(parked->content));
  }
  moves_.clear();
}

void Scribe::write_entry(const Note& queued, Resident& resident) {
  resident.move = 0;
  resident.queue = queued.label;
  resident.position = archive_.catalog().queue(queued.label).next_position;
  const LoopGuard::Sends sends = LoopGuard::unpack(queued.detail, clock_);
  std::string& rest = properties_of(queued.content);
  if (queued.reason) put_reason(rest, *queued.reason);
  archive_.enqueue({.position = resident.position,
                    .id = queued.id,
                    .origin_id = resident.origin_id,
                    .arrival_ns = resident.arrival_ns,
                    .time_ns = queued.time_ns,
                    .last_send_ns = sends.count > 0 ? clock_.wall_ns() - sends.age.count() : 0,
                    .body = resident.body,
                    .queue = resident.queue,
                    .input = resident.input,
                    .sends = sends.count,
                    .flags = (queued.detail & Lineage::tag) != 0 ? Entry::shares_sends : 0},
                   rest);
  parking_.on_entry(resident.queue, resident.position);
}

std::string& Scribe::properties_of(const Message& message) {
  scratch_.clear();
  put_properties(scratch_, message);
  return scratch_;
}

}  // namespace segue::journal
