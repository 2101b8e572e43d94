#include "io/journal/archive.hpp"

#include <utility>

#include <segue/text.hpp>

#include "io/journal/scanner.hpp"

namespace segue::journal {

Recovery recover(Folder& folder) {
  const Listing listing = Listing::of(folder);
  if (listing.salvaging) {
    throw std::runtime_error("a salvage of " + folder.path_of("") + " was cut short; run it again");
  }
  if (const std::optional<Segment> end = listing.missing_end()) {
    throw Damaged({folder.path_of(file_name(*end)), 0, "the file is missing"});
  }
  if (listing.segments.empty()) return {};
  const auto [last, size] = *listing.segments.rbegin();

  // A process that was killed leaves bytes and names that can be read and are not yet safe. And
  // after a failed flush, the page cache can show what the disk never got.
  const std::unique_ptr<File> file = folder.open(file_name(last), Folder::Access::read);
  file->flush();
  file->forget_cache();
  folder.flush();

  Recovery recovery;
  Scanner scanner(folder, last, size, listing.known_end(last));
  while (const Scanner::Batch* batch = scanner.next()) {
    if (batch->damage) throw Damaged(*batch->damage);
    for (const RawRecord& record : batch->records) {
      recovery.catalog.replay(record);
      recovery.has_news |= record.kind == Kind::passed || record.kind == Kind::finished;
    }
  }
  recovery.tail = {last, scanner.end(), scanner.last_header()};
  recovery.torn = scanner.torn();
  return recovery;
}

Archive::Archive(Folder& folder, Recovery recovery, std::int64_t now_ns)
    : catalog_(std::move(recovery.catalog)), log_(folder, recovery.tail) {
  if (recovery.has_news) {
    const auto begun = catalog_.sealed_ns.find(recovery.tail.segment - 1);
    news_since_ns_ =
        begun != catalog_.sealed_ns.end() ? begun->second : recovery.tail.header.time_ns;
  }
  if (recovery.tail.segment == 0 && !log_.begin_segment(catalog_.make_checkpoint(), now_ns)) {
    throw std::runtime_error("there is no room to begin a journal in " + folder.path_of(""));
  }
}

Label Archive::label(std::string_view name) {
  if (const Label known = catalog_.find(name); known != 0) return known;
  const Label label = catalog_.next_label();
  log_.add(Kind::name, label, name);
  catalog_.define(label, name);
  return label;
}

void Archive::write_step(Kind kind, const Step& step, std::string_view properties) {
  log_.add(kind, step, properties);
  catalog_.see(step.id);
  if (!news_since_ns_) news_since_ns_ = step.time_ns;
}

void Archive::write_version(Kind kind, const Version& version, std::string_view properties) {
  log_.add(kind, version, properties);
}

void Archive::write(Label component, const Standing& standing) {
  const StoredStanding stored{standing.blocker, component,
                              static_cast<std::uint32_t>(standing.state)};
  log_.add(Kind::standing, stored);
  catalog_.memories.add(stored);
}

void Archive::write(Label filter, const Sighting& sighting) {
  log_.add(Kind::sightings, filter, sighting);
  catalog_.memories.add(filter, sighting);
}

void Archive::enqueue(const Entry& entry, std::string_view rest) {
  catalog_.enqueue(entry, log_.add(Kind::enqueued, entry, rest));
}

void Archive::dequeue(Label queue, std::uint64_t position) {
  if (queue != departure_.queue || position != departure_.position + departure_.count) {
    settle();
    departure_ = {.position = position, .queue = queue};
  }
  ++departure_.count;
}

void Archive::settle() {
  if (departure_.count == 0) return;
  log_.add(Kind::dequeued, departure_);
  catalog_.dequeue(std::exchange(departure_, {}));
}

Slot Archive::slot(Label queue, std::uint64_t position) {
  const StoredQueue& stored = catalog_.queue(queue);
  const auto& [first, whole] = *stored.run_from(position);
  const Run run = whole.after(position - first);
  if (run.index == 0) return stored.slots.at(run.slot);
  return Fields(log_.peek(run.index, run.slot, sizeof(Slot))).take<Slot>();
}

// A slot has no checksum of its own, but a wrong one cannot lead to the right entry.
Archive::Reading Archive::read(Label queue, std::uint64_t position) {
  const Slot where = slot(queue, position);
  const auto& [first, run] = *catalog_.queue(queue).run_from(position);
  const auto blame_index = [this, own = run.after(position - first)] {
    return Damaged(log_.reader().damage(own.index, own.slot, "the index is wrong"));
  };
  if (run.index == run.segment && (where.offset >= run.slot || where.size >= run.slot)) {
    throw blame_index();
  }
  Fields fields(log_.read({where.offset, run.segment, where.size}, Kind::enqueued));
  const auto entry = fields.take<Entry>();
  if (entry.queue != queue || entry.position != position || entry.id != where.id) {
    throw blame_index();
  }
  return {entry, fields.rest()};
}

std::string_view Archive::read_body(const Entry& entry) {
  try {
    return log_.read(entry.body, Kind::body);
  } catch (const Damaged& error) {
    Damage damage = error.damage();
    damage.cause += text::join(" (the body of message ", entry.id, ")");
    throw Damaged(damage);
  }
}

Entry Archive::carry_forward(const Reading& old) {
  const std::string rest(old.rest);
  Entry entry = old.entry;
  if (entry.body.segment != log_.pending().segment()) entry.body = write_body(read_body(entry));
  enqueue(entry, rest);
  return entry;
}

bool Archive::roll(std::int64_t now_ns) {
  settle();
  if (!log_.flush(now_ns)) return false;
  const PendingBatch& pending = log_.pending();
  if (pending.offset() != indexed_to_) {
    const Place place{pending.offset() + pending.size(), pending.segment()};
    log_.add(Kind::index, catalog_.make_index(place));
    if (!log_.flush(now_ns)) return false;
    indexed_to_ = pending.offset();
  }
  catalog_.sealed_ns[pending.segment()] = now_ns;
  std::erase_if(catalog_.sealed_ns,
                [&](const auto& each) { return !log_.segments().contains(each.first); });
  catalog_.memories.forget_before(now_ns);
  if (!log_.begin_segment(catalog_.make_checkpoint(), now_ns)) return false;
  indexed_to_ = 0;
  grown_from_ = pending.offset();
  news_since_ns_.reset();
  return true;
}

}  // namespace segue::journal
