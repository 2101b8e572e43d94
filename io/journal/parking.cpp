#include "io/journal/parking.hpp"

#include <algorithm>
#include <utility>

#include "io/journal/tuning.hpp"
#include "kernel/store/stored_name.hpp"

namespace segue::journal {
namespace {

void send_back(Request& request) {
  Returns& returns = *request.returns;
  returns.answered.add(request);
  returns.bell.ring();
}

}  // namespace

Parking::Parking(Archive& archive, Residents& residents, const StoreContext& context, Clock& clock)
    : archive_(archive),
      residents_(residents),
      clock_(clock),
      patience_(clock.ticks(tuning::cache_time)),
      reviver_(archive, context, clock) {
  for (Label label = 1; label < archive.catalog().next_label(); ++label) {
    for (const auto& [first, run] : archive.catalog().queue(label).runs) {
      lot(label).parked.add(first, run.count);
    }
  }
}

inline Parking::Lot& Parking::lot(Label queue) {
  if (queue >= lots_.size()) [[unlikely]] {
    lots_.resize(queue + 1);
  }
  return lots_[queue];
}

void Parking::on_entry(Label queue, std::uint64_t position) {
  Lot& own = lot(queue);
  const std::uint64_t next_flush = archive_.log().flushes() + 1;
  if (std::exchange(own.safe_after, next_flush) != next_flush) own.unsafe_from = position;
  own.moved_at = clock_.last();
}

void Parking::park(MessageId id, const Resident& resident, Message&& message) {
  Lot& own = lot(resident.queue);
  own.parked.add(resident.position);
  if (message && clock_.last() < own.wanted_until && own.kept_bytes < tuning::queue_cache_bytes &&
      kept_bytes_ < tuning::cache_bytes &&
      (own.kept.empty() || own.kept.back().position < resident.position)) {
    own.kept_bytes += footprint(envelope_of(message));
    kept_bytes_ += footprint(envelope_of(message));
    return own.kept.push({resident.position, std::move(message)});
  }
  residents_.erase(id);
}

Message Parking::unkeep(Lot& own) noexcept {
  Message message = own.kept.pop().message;
  own.kept_bytes -= footprint(envelope_of(message));
  kept_bytes_ -= footprint(envelope_of(message));
  return message;
}

void Parking::evict(Label queue) {
  Lot& own = lot(queue);
  while (!own.kept.empty()) residents_.erase(unkeep(own).id());
  own.kept = {};
}

void Parking::withdraw(Label queue, std::uint64_t position) {
  evict(queue);
  const Entry entry = archive_.read(queue, position).entry;
  lot(queue).parked.remove(position);
  residents_.emplace(entry.id, Resident::of(entry));
}

void Parking::ask(Request& request) {
  lot(request.queues.back()).wanted_until = clock_.last() + patience_;
  requests_.push_back(&request);
}

void Parking::recall(Request& request) {
  if (std::erase(requests_, &request) > 0) send_back(request);
}

std::size_t Parking::answer(Routes routes, std::size_t route_bytes) {
  const Request* favoured = routes == Routes::one ? next_of_routes() : nullptr;
  return std::erase_if(requests_, [&](Request* request) {
    if (request->forwards && routes != Routes::all && request != favoured) return false;
    if (!fill(*request,
              request->forwards ? std::min(request->bytes, route_bytes) : request->bytes)) {
      return false;
    }
    send_back(*request);
    return true;
  });
}

// With inputs paused, the queue that was last added to lies behind the route that last ran. Serving
// it first takes messages out of the engine before more are multiplied. Among equals, age decides.
const Request* Parking::next_of_routes() {
  const Request* favoured = nullptr;
  std::pair<std::uint64_t, std::int64_t> best{0, std::numeric_limits<std::int64_t>::min()};
  for (const Request* request : requests_) {
    const auto queue = std::ranges::find_if(
        request->queues, [this](Label each) { return !lot(each).parked.empty(); });
    if (!request->forwards || queue == request->queues.end()) continue;
    try {
      const std::int64_t arrival_ns =
          archive_.read(*queue, lot(*queue).parked.first()).entry.arrival_ns;
      std::pair claim(std::uint64_t{0}, -arrival_ns);
      for (const Label each : request->queues) {
        claim.first = std::max(claim.first, lot(each).safe_after);
      }
      if (std::exchange(best, std::max(best, claim)) < claim) favoured = request;
    } catch (const std::runtime_error&) {
      return request;  // Filling it meets the same, and knows what to do.
    }
  }
  return is_route_behind(best.first) ? nullptr : favoured;
}

// Such a route may not be asking because it is slow, and still has messages in memory. It may also
// be stopped or be gathering a batch, so it is waited for only while its queue changes.
bool Parking::is_route_behind(std::uint64_t flush) {
  const Catalog& catalog = archive_.catalog();
  for (Label queue = 1; queue < lots_.size(); ++queue) {
    Lot& own = lots_[queue];
    const std::uint64_t size = own.safe_after > flush ? catalog.queue(queue).size : 0;
    if (size == 0) continue;
    if (std::exchange(own.seen_size, size) != size) own.moved_at = clock_.last();
    if (clock_.last() - own.moved_at < clock_.ticks(tuning::route_patience) &&
        StoredName::parse(catalog.name(queue)).kind == ComponentKind::route) {
      return true;
    }
  }
  return false;
}

/// Returns whether there is an answer.
bool Parking::fill(Request& request, std::size_t limit) {
  std::size_t bytes = request.messages.size();  // Any that an earlier try has fetched.
  for (std::size_t index = 0; index < request.queues.size(); ++index) {
    const Label queue = request.queues[index];
    const bool is_whole = index < request.whole_queues;
    for (Lot& own = lot(queue); !own.parked.empty();) {
      const std::uint64_t position = own.parked.first();
      const bool is_safe = position < own.unsafe_from || archive_.log().flushes() >= own.safe_after;
      if (!is_safe || (bytes >= limit && !is_whole)) return bytes > 0 && !is_whole;
      try {
        Message message = fetch(queue, position, request);
        bytes += footprint(envelope_of(message));
        request.messages.push(std::move(message));
      } catch (const Damaged& damage) {
        request.damage = damage.what();
        return true;
      } catch (const std::system_error&) {
        return bytes > 0 && !is_whole;  // A shortage. The next step tries again.
      }
      own.parked.remove(position);
    }
  }
  return bytes > 0;
}

Message Parking::fetch(Label queue, std::uint64_t position, const Request& request) {
  Lot& own = lot(queue);
  if (!own.kept.empty() && own.kept.front().position == position) return unkeep(own);
  reading_until_ = clock_.last() + patience_;
  const Archive::Reading reading = archive_.read(queue, position);
  Message message = reviver_.revive(reading);
  if (request.may_loop) reviver_.reunite(message);
  residents_.emplace(reading.entry.id, Resident::of(reading.entry));
  return message;
}

std::vector<QueuedMessage> Parking::read(Label queue, Shelf::Cursor& cursor) {
  reading_until_ = clock_.last() + patience_;
  const StoredQueue& stored = archive_.catalog().queue(queue);
  std::vector<QueuedMessage> copies;
  std::size_t bytes = 0;
  for (std::size_t seen = 0; seen < Shelf::page_messages && bytes < Shelf::page_bytes; ++seen) {
    const auto run = stored.run_from(cursor.next);
    cursor.next = run != stored.runs.end() ? std::max(cursor.next, run->first) : cursor.end;
    if (cursor.next >= cursor.end) break;
    const std::uint64_t position = cursor.next++;
    if ((cursor.only_parked && !has(queue, position)) ||
        !cursor.wants(archive_.slot(queue, position).id)) {
      continue;
    }
    const Archive::Reading reading = archive_.read(queue, position);
    copies.push_back(
        reviver_.describe(reading, cursor.skips_bodies ? "" : archive_.read_body(reading.entry)));
    bytes += footprint(envelope_of(copies.back().message));
  }
  return copies;
}

void Parking::tidy() {
  for (Label queue = 1; kept_bytes_ > 0 && queue < lots_.size(); ++queue) {
    if (clock_.last() >= lots_[queue].wanted_until) evict(queue);
  }
  if (clock_.last() >= reading_until_) archive_.log().reader().rest();
}

}  // namespace segue::journal
