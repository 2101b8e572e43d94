#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/message.hpp>

/// Any thread may use a `Queue`, and changes take turns; in an engine without threads, only the one
/// that polls. The functions that it is given run on the caller's thread.
namespace segue {

using WallTime = std::chrono::sys_time<std::chrono::nanoseconds>;

enum class ComponentKind : std::uint8_t { point, route };

/// A message in the error queue, the hold queue, or the queue of a route or output.
struct QueuedMessage {
  Message message{};
  std::string component{};  ///< Where it failed, was held or waits, as `#Locker/Folder/Name`.
  ComponentKind kind = ComponentKind::point;

  /// If it failed or was held in one. At a point that also sends, `input` if it was on its way to
  /// the routes.
  std::string filter{};
  std::string cause{};
  std::string reply{};         ///< What the receiver answered, if it refused the message.
  std::string input{};         ///< Where it, or the message that it descends from, came in.
  WallTime time{};             ///< When it entered this queue.
  std::uint64_t position = 0;  ///< Grows along the queue.
};

/// The messages that meet all of these. By default, every one.
struct Selection {
  std::vector<MessageId> ids{};
  std::string component{};
  std::string cause_contains{};
  std::string body_contains{};
  std::vector<std::pair<std::string, std::string>>
      properties{};  ///< A name, and one of its values.
  WallTime since = WallTime::min();
  WallTime before = WallTime::max();

  /// Asked last, of those that meet the rest.
  std::function<bool(const QueuedMessage&)> accepts{};

  /// For a listing that needs none: a store then reads no bodies, and gives empty ones.
  bool skips_bodies = false;

  /// For reading in pages: one more than the last `position` seen.
  std::uint64_t from = 0;
  std::size_t limit = std::numeric_limits<std::size_t>::max();
};

/// An operator's view of one queue. It must not outlive its engine.
///
/// All but `list` change the queue, oldest message first, and return how many messages they took
/// once that is safe. A route or output must be stopped for them, and they throw `std::logic_error`
/// inside a filter or callback. A message that is sent on keeps its id and counts as a new arrival.
/// If one throws part of the way through, it says how many it had dealt with.
class Queue {
 public:
  class Desk;
  explicit Queue(std::shared_ptr<Desk> desk) noexcept : desk_(std::move(desk)) {}

  /// Copies, oldest first.
  [[nodiscard]] std::vector<QueuedMessage> list(const Selection& selection = {}) const;

  /// The same one at a time, for more than fit in memory.
  void list(const Selection& selection, const std::function<void(QueuedMessage)>& visit) const;

  /// Lets `change` alter the body and properties of each message, which keeps its place.
  std::size_t edit(const Selection& selection, const std::function<void(Message&)>& change);

  /// Reprocesses failed messages at the filter or point where they failed, or releases held ones to
  /// whatever follows the filter that held them.
  std::size_t resume(const Selection& selection);

  /// Sends messages, as they are now, to every route of their original input.
  std::size_t reinject(const Selection& selection);

  /// Sends messages to the start of a route, to an output, or to the routes of an input.
  std::size_t redirect(const Selection& selection, std::string_view component);

  std::size_t remove(const Selection& selection);

 private:
  std::shared_ptr<Desk> desk_;
};

}  // namespace segue
