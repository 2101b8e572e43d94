#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/point_options.hpp>
#include <segue/queue.hpp>
#include <segue/status.hpp>

/// Finds the messages in a journal, and follows their paths.
namespace segue::history {

using Properties = std::vector<std::pair<std::string, std::string>>;

/// Those that the asker may see, or without a list all. Nothing in an answer tells of any other.
using Lockers = std::optional<std::vector<std::string>>;

/// What happened at a step. From `queued` on, each is also a state that a message can be in.
enum class Event : std::uint8_t {
  admitted,
  derived,  ///< Made as a copy, a part or a batch.
  changed,  ///< By a filter, or to the response of an out-in point.
  edited,   ///< By an operator.
  queued,
  failed,
  held,
  delivered,
  dropped,
  split,
  deleted,
  batched,
  left,  ///< For another locker. Only a state.
};

struct Step {
  Event event = Event::admitted;
  WallTime time{};
  ComponentKind kind = ComponentKind::point;
  std::string component{};
  std::string filter{};
  std::string cause{};
  std::string reply{};
  std::uint64_t bytes = 0;  ///< Of the body after it.

  /// Set if `Engine::inject` at this component would take the message on as it went from here.
  std::optional<Direction> entrance{};
};

/// Where a path goes on in another locker. It is blank if the asker may not see that one.
struct Link {
  std::string locker{};
  std::size_t step = 0;
};

/// One message's way through one locker.
struct Stay {
  MessageId id = 0;
  std::string locker{};
  Event state = Event::queued;
  MessageId parent = 0;  ///< If it was derived here.
  MessageId batch = 0;   ///< If it went into one here.
  std::optional<Link> from{};
  std::optional<Link> to{};

  /// A message's steps are numbered from 0, over all of its stays that the asker may see.
  std::size_t first_step = 0;
  std::vector<Step> steps{};
};

struct Path {
  std::vector<Stay> stays{};  ///< Of the message and its relatives, in the order of their starts.
  bool has_more = false;      ///< Some relatives are left out.
};

/// A message as it was after one step.
struct Content {
  Step step{};
  std::string body{};
  Properties properties{};
};

/// What people know an HL7 message by. It is blank for any other, and names no patient for
/// a batch.
struct Headline {
  std::string type{};
  std::string control_id{};
  std::string patient_id{};
  std::string patient_name{};
};

Headline headline_of(std::string_view body, std::string_view assumed_charset);

/// Text to look for in bodies, whatever their letter case and character set.
class Needle {
 public:
  explicit Needle(std::string_view text);

  [[nodiscard]] bool is_in(std::string_view body, std::string_view assumed_charset) const;
  [[nodiscard]] bool needs_charset() const noexcept { return !is_ascii_; }

 private:
  std::string folded_;
  bool is_ascii_;
};

/// The messages that have met all of these within one stay. Letter case is ignored.
struct Query {
  Lockers lockers{};
  std::vector<std::pair<ComponentKind, std::string>> components{};  ///< Any one of them.
  std::optional<Event> state{};
  Properties properties{};
  std::string value{};  ///< Of any property, or of MSH-10, PID-3.1 or PID-5.1.
  std::string text{};   ///< In the body. This one alone has no index.
  WallTime since = WallTime::min();
  WallTime before = WallTime::max();

  std::size_t limit = 50;
  std::uint64_t cursor = std::numeric_limits<std::uint64_t>::max();

  /// It then answers with what it has, and a cursor.
  std::chrono::nanoseconds patience = std::chrono::seconds(1);
};

struct Match {
  MessageId id = 0;
  Event state = Event::queued;
  Step last{};
  Headline headline{};
  Properties properties{};
};

struct Matches {
  std::vector<Match> found{};             ///< The one that moved last is first.
  std::optional<std::uint64_t> cursor{};  ///< To go on from, unless that was all.
};

/// How far the index is behind the journal.
struct Lag {
  std::chrono::nanoseconds time{};
  std::uint64_t bytes = 0;
};

struct Options {
  /// While this is false, as on a disk that is nearly full, the index only shrinks.
  std::function<bool()> may_grow = [] { return true; };
  std::function<void(const segue::Event&)> on_event = [](const segue::Event& /*event*/) {};
};

/// Keeps an index in the folder `index` of a data directory, on a thread that runs only when a CPU
/// is idle. One that is missing, damaged or of another journal is made anew. Any thread may ask.
class Index {
 public:
  explicit Index(const std::filesystem::path& data_dir, Options options = {});
  Index(const Index&) = delete;
  Index& operator=(const Index&) = delete;
  ~Index();

  [[nodiscard]] Matches search(const Query& query) const;

  /// Empty if there is no such message in these lockers.
  [[nodiscard]] Path path(MessageId id, const Lockers& lockers = {}) const;

  /// Empty if there is no such step, or the journal no longer has the bytes.
  [[nodiscard]] std::optional<Content> content(MessageId id, std::size_t step,
                                               const Lockers& lockers = {}) const;
  [[nodiscard]] Lag lag() const;

 private:
  class Keeper;
  std::unique_ptr<Keeper> keeper_;
};

}  // namespace segue::history
