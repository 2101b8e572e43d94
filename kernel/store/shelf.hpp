#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

#include <segue/queue.hpp>

namespace segue {

class Worker;

/// Messages that an operator can work on, wherever they are kept.
class Shelf {
 public:
  /// The most that one read returns, so that it holds up nothing else for long.
  static constexpr std::size_t page_messages = 4096;
  static constexpr std::size_t page_bytes = std::size_t{2} << 20;

  struct Cursor {
    std::uint64_t next;
    std::uint64_t end;
    const std::unordered_set<MessageId>& ids;  ///< Unless empty, all others are skipped.
    bool only_parked;
    bool skips_bodies;

    [[nodiscard]] bool wants(MessageId id) const { return ids.empty() || ids.contains(id); }
  };

  virtual ~Shelf() = default;

  /// A position after all that it has now. For any thread.
  virtual std::uint64_t end() = 0;

  /// Copies of the next few, which may be none. For any thread.
  virtual std::vector<QueuedMessage> read(Cursor& cursor) = 0;

  // These take what `read` gave, and run on the worker that owns the shelf, or else the first.

  /// The copies now stand for the messages, and each must be sent on or finished.
  virtual void take(Worker& worker, std::span<const QueuedMessage> copies) = 0;
  virtual void replace(Worker& worker, std::span<const QueuedMessage> changed) = 0;
};

}  // namespace segue
