#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernel/routing/bookmark.hpp"
#include "kernel/routing/call.hpp"
#include "kernel/runtime/clock.hpp"

namespace segue {

class Route;

/// A message, and what is next for it within a route.
struct Leg {
  /// For one that is bound for the error queue or the hold queue.
  struct Stop {
    Verdict verdict = Verdict::fail;
    std::string filter;
    std::string cause;
  };

  Message message;
  Connector to{};
  std::unique_ptr<Stop> stop{};

  /// Whether it needs no more filters. These are seen to strictly in order.
  [[nodiscard]] bool is_last() const noexcept {
    return stop || to.step == nullptr || to.step->exit != nullptr;
  }
};

/// In the order in which they must leave.
using Legs = std::vector<Leg>;

/// Everything that takes a message off the straight path through a route: copies, parts, cases,
/// batches, failures and bookmarks. Each turns one leg into the legs that take its place.
class Walk {
 public:
  explicit Walk(Route& route) noexcept;

  /// Those in hand, which the next three add to.
  [[nodiscard]] Legs& legs() noexcept { return legs_; }

  /// For a message from the route's queue.
  void enter(Message&& message);
  void fan_out(const Connectors& connectors, Message&& message);
  void conclude(Step& step, Result& result, Message&& message);

  /// Adds one batch of the members.
  void close(OpenBatch& batch);

  /// Takes each leg to its end before it begins the next. If the route stops, or a filter returns
  /// after `until`, the rest are suspended.
  void follow(Ticks until = never);

  /// For the front of the route's queue.
  [[nodiscard]] Batch take_suspended() noexcept { return suspended_.take_all(); }

  /// What is suspended from now on goes before this.
  void outrank(const Bookmark& bookmark) noexcept;

  /// Tells a store and the budget what a filter that let the message pass has changed.
  void account(const Step& step, Change change, Message& message);

 private:
  void add_stop(Message&& message, Leg::Stop stop, Step* step = nullptr);
  void follow_cases(const Step& step, const Outcome& outcome, Message&& message);
  void gather(const Step& step, Message&& message);
  void fail(Step& step, Message&& message, std::string cause);
  void end(const Step& step, const Message& message, Ending ending);
  bool run_timed(Call& call, Step& step, Message& message);
  void finish(Leg leg);
  void leave_by(const Step& exit, Message&& message);
  void suspend();

  Route& route_;
  Worker& worker_;
  Legs legs_;
  Batch suspended_;
  std::uint64_t generation_ = 0;
};

}  // namespace segue
