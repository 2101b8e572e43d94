#include "io/journal/catalog.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include <segue/text.hpp>

namespace segue::journal {
namespace {

/// Whether an entry with these can be the next of `run`, as the last of `slots`.
bool can_extend(const Run& run, const std::vector<Slot>& slots, Segment segment, Segment lender) {
  return run.index == 0 && run.slot + run.count + 1 == slots.size() && run.segment == segment &&
         (lender == 0 || run.lender == 0 || run.lender == lender);
}

}  // namespace

std::map<std::uint64_t, Run>::const_iterator StoredQueue::run_from(std::uint64_t position) const {
  const auto later = runs.upper_bound(position);
  if (later == runs.begin()) return later;
  const auto earlier = std::prev(later);
  return position - earlier->first < earlier->second.count ? earlier : later;
}

Label Catalog::find(std::string_view name) const {
  const auto found = labels_.find(std::string(name));
  return found != labels_.end() ? found->second : 0;
}

std::string Catalog::name(Label label) const {
  if (label == 0 || (label < queues_.size() && !queues_[label].name.empty())) {
    return queues_[label].name;
  }
  return text::join("point:#Salvage/Unnamed ", label);  // Its record was damaged.
}

StoredQueue& Catalog::reach(Label label) {
  if (label >= queues_.size()) [[unlikely]] {
    if (label > most_labels) throw std::runtime_error("the journal has too many names");
    queues_.resize(label + 1);
  }
  return queues_[label];
}

void Catalog::define(Label label, std::string_view name) {
  reach(label).name = name;
  labels_.emplace(name, label);
}

void Catalog::enqueue(const Entry& entry, Place place) {
  reach(entry.input);
  StoredQueue& queue = reach(entry.queue);
  if (entry.position < queue.next_position) dequeue({entry.position, 1, entry.queue});
  queue.next_position = std::max(queue.next_position, entry.position + 1);
  queue.slots.push_back({entry.id, place.offset, place.size, entry.body.size});
  ++queue.size;
  ++size_;
  see(entry.id);

  const Segment lender = entry.body.segment != place.segment ? entry.body.segment : 0;
  const auto later = queue.runs.upper_bound(entry.position);
  if (later != queue.runs.begin()) {
    auto& [first, run] = *std::prev(later);
    if (first + run.count == entry.position &&
        can_extend(run, queue.slots, place.segment, lender)) {
      ++run.count;
      run.lender = std::max(run.lender, lender);
      return;
    }
  }
  queue.runs.emplace_hint(
      later, entry.position,
      Run{.count = 1, .slot = queue.slots.size() - 1, .segment = place.segment, .lender = lender});
}

void Catalog::dequeue(const Departure& departure) {
  StoredQueue& queue = reach(departure.queue);
  const std::uint64_t end = departure.position + departure.count;
  for (auto next = queue.run_from(departure.position);
       next != queue.runs.end() && next->first < end;) {
    const auto [first, run] = *next;
    next = queue.runs.erase(next);
    const std::uint64_t from = std::max(first, departure.position);
    const std::uint64_t to = std::min(first + run.count, end);
    if (first < from) queue.runs.emplace_hint(next, first, run)->second.count = from - first;
    if (to < first + run.count) queue.runs.emplace_hint(next, to, run.after(to - first));
    queue.size -= to - from;
    size_ -= to - from;
  }
  if (queue.runs.empty()) queue.slots.clear();
}

std::map<Segment, std::uint64_t> Catalog::needs() const {
  std::map<Segment, std::uint64_t> entries;
  for (const StoredQueue& queue : queues_) {
    for (const auto& [first, run] : queue.runs) {
      entries[run.segment] += run.count;
      if (run.lender != 0) entries[run.lender] += run.count;
      if (run.index != 0 && run.index != run.segment) entries[run.index] += run.count;
    }
  }
  return entries;
}

std::string Catalog::make_index(Place place) {
  std::string index;
  for (StoredQueue& queue : queues_) {
    for (auto& [first, run] : queue.runs) {
      if (run.index != 0) continue;
      const std::uint64_t offset = place.offset + record_header_bytes + index.size();
      for (const Slot& slot : std::span(queue.slots).subspan(run.slot, run.count)) put(index, slot);
      run.index = place.segment;
      run.slot = offset;
    }
    queue.slots = {};
  }
  return index;
}

Checkpoint Catalog::make_checkpoint() const {
  std::string out;
  put(out, highest_id_);
  put(out, static_cast<std::uint32_t>(sealed_ns.size()));
  for (const auto& [segment, time_ns] : sealed_ns) {
    put(out, segment);
    put(out, time_ns);
  }
  for (Label label = 1; label < queues_.size(); ++label) {
    put_text(out, queues_[label].name);
    put(out, static_cast<std::uint32_t>(queues_[label].runs.size()));
    for (const auto& [first, run] : queues_[label].runs) {
      put(out, first);
      put(out, run);
    }
  }
  Checkpoint checkpoint{{Kind::checkpoint, std::move(out)}};
  memories.add_to(checkpoint);
  return checkpoint;
}

void Catalog::load(Fields checkpoint) {
  *this = {};
  highest_id_ = checkpoint.take<MessageId>();
  for (auto count = checkpoint.take<std::uint32_t>(); count > 0; --count) {
    const auto segment = checkpoint.take<Segment>();
    sealed_ns[segment] = checkpoint.take<std::int64_t>();
    require_possible(is_time(sealed_ns[segment]));
  }
  for (Label label = 1; !checkpoint.rest().empty(); ++label) {
    define(label, checkpoint.take_text());
    StoredQueue& queue = queues_[label];
    for (auto count = checkpoint.take<std::uint32_t>(); count > 0; --count) {
      const auto first = checkpoint.take<std::uint64_t>();
      const Run& run = queue.runs[first] = checkpoint.take<Run>();
      require_possible(is_count(first) && is_count(run.count) && run.count > 0 && run.index != 0 &&
                       first >= queue.next_position);
      queue.size += run.count;
      queue.next_position = first + run.count;
    }
    size_ += queue.size;
  }
}

void Catalog::replay(const RawRecord& record) {
  Fields fields(record.payload);
  switch (record.kind) {
    case Kind::checkpoint:
      return load(fields);
    case Kind::name: {
      const auto label = fields.take<Label>();
      return define(label, fields.rest());
    }
    case Kind::enqueued:
      return enqueue(fields.take<Entry>(), record.place);
    case Kind::dequeued:
      return dequeue(fields.take<Departure>());
    case Kind::finished:
      return see(fields.take<Step>().id);
    case Kind::standing:
    case Kind::sightings:
      return memories.replay(record);
    default:
      return;
  }
}

}  // namespace segue::journal
