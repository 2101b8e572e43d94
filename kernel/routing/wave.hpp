#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <segue/declarations.hpp>

#include "kernel/routing/walk.hpp"

namespace segue {

/// Takes several messages through a route one filter at a time, so that the calls of a parallel
/// filter can be shared with other workers. Each leg keeps its place in the list, as do those that
/// come of it. So every other filter meets them in order, and they leave in order.
class Wave {
 public:
  /// `steps` has every filter after all that lead to it.
  Wave(Worker& worker, Walk& walk, const std::vector<Step*>& steps, const RouteOptions& options);

  /// How many messages the next one should have. Zero if the filters are too quick to share.
  [[nodiscard]] std::size_t appetite() noexcept;

  /// Leaves only legs that need no more filters, and any behind a failure that stops the route.
  /// Begins no call after `until`, and returns false if it has put any off.
  bool run(std::size_t messages, Ticks until);

 private:
  struct Station {
    Step* step = nullptr;
    const ParallelFilter* parallel = nullptr;
    std::vector<std::unique_ptr<Filter>> clones{};  // By worker.
    Ticks call_time = 0;
  };

  /// Returns the time that its calls took, if they were worth sharing.
  Ticks pass(Station& station);
  void call_all(Station& station);
  bool share(Station& station);
  void call(Worker& worker, const Step& step, Filter& filter, std::size_t ticket);

  Worker& worker_;
  Walk& walk_;
  const bool stops_on_error_;
  std::vector<Station> stations_;
  Legs before_;
  std::vector<Message*> subjects_;
  std::vector<Result> results_;
  Ticks until_ = never;
  bool has_put_off_ = false;
  std::size_t size_ = 1;
  std::size_t rest_ = 0;  // Turns until the next probe.
};

}  // namespace segue
