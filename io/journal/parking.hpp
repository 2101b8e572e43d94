#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "io/journal/archive.hpp"
#include "io/journal/positions.hpp"
#include "io/journal/residents.hpp"
#include "io/journal/reviver.hpp"
#include "kernel/runtime/fifo.hpp"

namespace segue::journal {

/// The messages that no worker has, and the stages that are asking for them.
///
/// A stage that keeps up gets back the very messages that it parked. For any other they are let go,
/// and read from the disk when their turn comes.
class Parking {
 public:
  Parking(Archive& archive, Residents& residents, const StoreContext& context, Clock& clock);

  /// An entry has been written, and is safe with the next flush.
  void on_entry(Label queue, std::uint64_t position);

  /// `message` may be an empty handle.
  void park(MessageId id, const Resident& resident, Message&& message);

  [[nodiscard]] bool has(Label queue, std::uint64_t position) const {
    return queue < lots_.size() && lots_[queue].parked.contains(position);
  }

  /// Makes a parked message resident, for an operator to send on.
  void withdraw(Label queue, std::uint64_t position);

  /// Lets go of all that a queue has in memory.
  void evict(Label queue);

  void ask(Request& request);
  void recall(Request& request);

  /// What routes do takes room before it frees any. When space is low only one is served, or the
  /// first routes of a chain would use up what the last need.
  enum class Routes : std::uint8_t { all, one, none };

  /// Answers those that it can, and returns how many. A route gets no more than `route_bytes`.
  std::size_t answer(Routes routes, std::size_t route_bytes);

  /// As `Store::read`.
  std::vector<QueuedMessage> read(Label queue, Shelf::Cursor& cursor);

  /// Lets go of what nobody has asked for lately.
  void tidy();

 private:
  struct Kept {
    std::uint64_t position = 0;
    Message message{};
  };

  struct Lot {
    Positions parked;
    Fifo<Kept> kept;
    std::size_t kept_bytes = 0;
    Ticks wanted_until = std::numeric_limits<Ticks>::min();

    // Entries from this position on are safe only after this many flushes.
    std::uint64_t unsafe_from = 0;
    std::uint64_t safe_after = 0;

    // When the queue was last seen to change.
    Ticks moved_at = 0;
    std::uint64_t seen_size = 0;
  };

  Lot& lot(Label queue);
  Message unkeep(Lot& own) noexcept;
  const Request* next_of_routes();
  bool is_route_behind(std::uint64_t flush);
  bool fill(Request& request, std::size_t limit);
  Message fetch(Label queue, std::uint64_t position, const Request& request);

  Archive& archive_;
  Residents& residents_;
  const Clock& clock_;
  const Ticks patience_;
  Reviver reviver_;
  std::deque<Lot> lots_;  // By label.
  std::size_t kept_bytes_ = 0;
  Ticks reading_until_ = 0;
  std::vector<Request*> requests_;
};

}  // namespace segue::journal
