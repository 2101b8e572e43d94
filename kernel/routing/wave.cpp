#include "kernel/routing/wave.hpp"

#include <algorithm>
#include <utility>

#include "kernel/fields/parses.hpp"
#include "kernel/runtime/tuning.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {
namespace {

/// For filters that may take long. While one worker collects a script's garbage, the others need
/// calls to go on with.
constexpr auto uneven_wave_time = 4 * tuning::wave_time;

}  // namespace

Wave::Wave(Worker& worker, Walk& walk, const std::vector<Step*>& steps, const RouteOptions& options)
    : worker_(worker), walk_(walk), stops_on_error_(options.stop_on_error) {
  for (Step* step : steps) {
    stations_.push_back({step, dynamic_cast<const ParallelFilter*>(step->filter.get())});
  }
}

std::size_t Wave::appetite() noexcept {
  if (worker_.commons().chores.hands(worker_) < 2) return 0;
  if (rest_ == 0) return size_;
  --rest_;
  return 0;
}

bool Wave::run(std::size_t messages, Ticks until) {
  until_ = until;
  has_put_off_ = false;
  Clock& clock = worker_.clock();
  const Ticks start = clock.now();
  Ticks sharable = 0;
  // A later filter must not meet a message before one that was put off.
  for (Station& station : stations_) sharable += has_put_off_ ? 0 : pass(station);
  const Ticks elapsed = clock.now() - start + 1;

  if (sharable < elapsed / 4 || sharable == 0) {
    size_ = 1;
    rest_ = tuning::turns_between_probes;
    return !has_put_off_;
  }
  const std::size_t hands = worker_.commons().chores.hands(worker_);
  const Ticks wanted = clock.ticks(until == never ? tuning::wave_time : uneven_wave_time);
  const auto fitting = static_cast<std::size_t>(static_cast<Ticks>(messages) * wanted / elapsed);
  size_ = std::clamp(std::min(fitting, 4 * size_), hands * tuning::wave_calls,
                     hands * tuning::most_wave_calls);
  return !has_put_off_;
}

Ticks Wave::pass(Station& station) {
  const auto is_here = [&station](const Leg& leg) {
    return !leg.stop && leg.to.step == station.step;
  };
  subjects_.clear();
  for (Leg& leg : walk_.legs()) {
    // A filter must meet the repaired message before those that came after it.
    if (stops_on_error_ && leg.stop && leg.stop->verdict == Verdict::fail) break;
    if (is_here(leg)) subjects_.push_back(&leg.message);
  }
  if (subjects_.empty()) return 0;
  results_.clear();
  results_.resize(subjects_.size());
  if (!share(station)) call_all(station);
  const std::ptrdiff_t calls = std::ranges::count(results_, false, &Result::is_put_off);
  has_put_off_ = calls < std::ssize(results_);
  station.step->calls.add(static_cast<std::uint64_t>(calls));
  station.step->timed_calls.add(static_cast<std::uint64_t>(calls));
  station.step->timed_ns.add(worker_.clock().ns(station.call_time * calls));

  before_.swap(walk_.legs());
  auto result = results_.begin();
  for (Leg& leg : before_) {
    if (is_here(leg) && result != results_.end()) {
      walk_.conclude(*station.step, *result++, std::move(leg.message));
    } else {
      walk_.legs().push_back(std::move(leg));
    }
  }
  before_.clear();
  const bool is_sharable = station.parallel != nullptr &&
                           station.call_time >= worker_.clock().ticks(tuning::least_shared_call);
  return is_sharable ? station.call_time * std::ssize(subjects_) : 0;
}

inline void Wave::call(Worker& worker, const Step& step, Filter& filter, std::size_t ticket) {
  if (until_ != never && worker.clock().now() >= until_) {
    results_[ticket].outcome.emplace(Outcome{.verdict = Verdict::put_off});
  } else if (Call call(worker); !call.run(step, filter, *subjects_[ticket])) {
    call.take_result(results_[ticket]);
  }
}

void Wave::call_all(Station& station) {
  const Ticks start = worker_.clock().now();
  for (std::size_t ticket = 0; ticket < results_.size(); ++ticket) {
    call(worker_, *station.step, *station.step->filter, ticket);
    if (stops_on_error_ && results_[ticket].has_failed() && station.step->on_error.empty()) {
      results_.resize(ticket + 1);
    }
  }
  station.call_time = (worker_.clock().now() - start) / std::ssize(results_);
}

/// Returns false if that is not worth it.
bool Wave::share(Station& station) {
  Clock& clock = worker_.clock();
  if (station.parallel == nullptr || subjects_.size() < 2 ||
      station.call_time < clock.ticks(tuning::least_shared_call) ||
      station.call_time * std::ssize(subjects_) < clock.ticks(tuning::least_shared_time)) {
    return false;
  }
  Chores& chores = worker_.commons().chores;
  try {
    while (station.clones.size() < chores.workers()) {
      station.clones.push_back(station.parallel->clone());
    }
  } catch (...) {
    return false;  // The route's own instance will do.
  }
  const auto work = [this, &station](Worker& worker, std::size_t ticket) {
    const Ticks start = &worker == &worker_ ? worker.clock().now() : 0;
    Filter& filter = &worker == &worker_ ? *station.step->filter : *station.clones[worker.index()];
    const Parses::Turn parsing;
    call(worker, *station.step, filter, ticket);
    if (&worker == &worker_ && !results_[ticket].is_put_off()) {
      station.call_time += (worker.clock().now() - start - station.call_time) / 4;
    }
  };
  const auto in_a_turn =
      static_cast<std::size_t>(clock.ticks(tuning::turn_time) / station.call_time);
  const std::size_t fair = subjects_.size() / (chores.hands(worker_) * tuning::wave_calls);
  chores.share(worker_, subjects_.size(), std::max<std::size_t>(std::min(in_a_turn, fair), 1),
               work);
  return true;
}

}  // namespace segue
