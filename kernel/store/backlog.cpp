#include "kernel/store/backlog.hpp"

#include <algorithm>
#include <utility>

#include "kernel/routing/stage.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {
namespace {

std::size_t weight_of(const Batch& messages) noexcept {
  return messages.bytes() + (messages.size() * sizeof(Envelope));
}

}  // namespace

Backlog::Backlog(Stage& stage)
    : Request{.bytes = tuning::least_refill_bytes},
      stage_(stage),
      recorder_(*stage.worker().recorder()) {}

void Backlog::bind(Leads leads, std::vector<Label> labels, std::size_t ahead,
                   std::uint64_t parked) {
  forwards = leads == Leads::onward;
  may_loop = leads != Leads::outside;
  queues = std::move(labels);
  whole_queues = ahead;
  parked_.add(parked);
  if (parked > 0) touch();
}

void Backlog::accept(Batch&& arrivals) {
  const std::size_t in_hand = weight_of(stage_.queued());
  if (forwards && size() == 0 && stage_.is_running() && in_hand < tuning::most_refill_bytes &&
      in_hand + weight_of(arrivals) <= recorder_.store().route_bytes()) {
    return stage_.accept(std::move(arrivals));
  }
  if (size() == 0 && !stage_.has_queued()) stage_.note_oldest(arrivals);
  park(Track::main, std::move(arrivals));
  touch();
}

void Backlog::park(Track track, Batch&& arrivals) {
  parked_.add(arrivals.size());
  recorder_.parked(track, std::move(arrivals));
}

void Backlog::give_back(Batch&& taken) {
  if (taken.empty()) return;
  park(own_track(), std::move(taken));
  given_back_at_ = recorder_.mark(own_track());
}

void Backlog::withdraw(std::size_t count) noexcept {
  parked_.subtract(count);
  stage_.forget_oldest();
}

void Backlog::touch() {
  if (!std::exchange(is_touched_, true)) recorder_.remember(*this);
}

bool Backlog::is_running_low() const noexcept {
  const std::size_t refill = forwards ? std::min(bytes, recorder_.store().route_bytes()) : bytes;
  return weight_of(stage_.queued()) <= refill / 2;
}

void Backlog::tend() {
  if (!stage_.is_running()) {
    if (is_asking_ && !std::exchange(is_answer_stale_, true)) recorder_.recall(*this);
    give_back(stage_.abandon());
    obstacle_.clear();
  } else if (!obstacle_.empty()) {  // What lies before it still goes out.
    if (!stage_.has_queued() && !stage_.is_busy()) stage_.halt(std::exchange(obstacle_, {}));
  } else if (size() > 0 && !is_asking_ && is_running_low()) {
    is_asking_ = true;
    // A question must not overtake what was given back.
    const bool may_overtake = recorder_.has_flushed(own_track(), given_back_at_);
    recorder_.ask(may_overtake ? Track::exit : own_track(), *this);
  }
  is_touched_ = false;
}

void Backlog::on_answer() {
  is_asking_ = false;
  touch();
  parked_.subtract(messages.size());
  std::string met = std::exchange(damage, {});
  if (std::exchange(is_answer_stale_, false)) return give_back(messages.take_all());

  // Only a stage that is left waiting gets more at a time, so one that is stuck holds little.
  if (size() > 0 && !stage_.has_queued()) bytes = std::min(2 * bytes, tuning::most_refill_bytes);
  stage_.line_up(messages.take_all());
  obstacle_ = std::move(met);
}

}  // namespace segue
