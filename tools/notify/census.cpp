#include "tools/notify/census.hpp"

namespace segue::notify {
namespace {

using std::chrono::steady_clock;

constexpr int rest_per_work = 20;

/// A count that is quicker than this needs no rest, so that a change shows at once.
constexpr std::chrono::milliseconds trifle{5};

std::array<std::uint64_t, 3> signature_of(const Status& status) noexcept {
  std::uint64_t entered = 0;
  for (const auto* components : {&status.points, &status.routes}) {
    for (const ComponentStatus& each : *components)
      entered += each.incidents.failed + each.incidents.held;
  }
  return {status.error_queue_size, status.hold_queue_size, entered};
}

}  // namespace

void Census::start_afresh() {
  const std::scoped_lock lock(mutex_);
  counted_at_.reset();
  rested_ = {};
}

std::shared_ptr<const Tally> Census::tally(const Status& status) {
  const std::scoped_lock lock(mutex_);
  const steady_clock::time_point start = steady_clock::now();
  const auto signature = signature_of(status);
  if (signature == counted_at_ || start < rested_) return tally_;

  auto fresh = std::make_shared<Tally>();
  const auto count = [&fresh](const Queue& queue, std::uint64_t SetAside::* member) {
    std::uint64_t total = 0;
    queue.list({.skips_bodies = true}, [&](QueuedMessage entry) {
      ++(fresh->counts[{entry.kind, std::move(entry.component)}].*member);
      ++total;
    });
    return total;
  };
  try {
    // What it has found, since a queue can be a moment behind its counter.
    counted_at_ = {count(engine_.errors(), &SetAside::errors),
                   count(engine_.held(), &SetAside::held), signature[2]};
    tally_ = std::move(fresh);
  } catch (const std::exception&) {
    counted_at_ = signature;  // Damage is for the engine to report.
  }
  const steady_clock::duration work = steady_clock::now() - start;
  if (work > trifle) rested_ = start + work * rest_per_work;
  return tally_;
}

}  // namespace segue::notify
