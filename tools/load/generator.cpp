#include "tools/load/generator.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <limits>
#include <thread>
#include <utility>

#include <segue/text.hpp>

#include "kernel/runtime/fifo.hpp"

namespace segue::load {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using Phase = Progress::Phase;

constexpr std::size_t slices = 10;
constexpr Moment progress_interval = 250'000'000;
constexpr std::uint64_t endless = std::numeric_limits<std::uint64_t>::max();

/// A sleep ends this long before a message is due, as wake-ups come late.
constexpr Moment wake_margin = 150'000;

/// Once the last message has come, how long those that it overtook may take.
constexpr Moment straggler_time = 1'000'000'000;

/// Records so many values, evenly spread from `least` to `most`.
void record_spread(FineHistogram& histogram, Moment least, Moment most, std::uint64_t count) {
  for (std::uint64_t parts = std::min<std::uint64_t>(count, 16); parts > 0; --parts) {
    const std::uint64_t part = count / parts;
    histogram.record(static_cast<std::uint64_t>(std::max<Moment>(most, 0)), part);
    count -= part;
    most -= (most - least) / static_cast<Moment>(parts);
  }
}

/// What has happened between one look and the next.
class Odometer {
 public:
  void reset(Moment time, std::uint64_t completed) noexcept {
    time_ = time;
    completed_ = completed;
  }

  Slice read(Moment time, std::uint64_t completed, perf::Distribution latency_ns) {
    Slice slice{.rate = 1e9 * static_cast<double>(completed - completed_) /
                        static_cast<double>(std::max<Moment>(time - time_, 1)),
                .latency_ns = latency_ns.since(latency_ns_)};
    reset(time, completed);
    latency_ns_ = std::move(latency_ns);
    return slice;
  }

 private:
  Moment time_ = 0;
  std::uint64_t completed_ = 0;
  perf::Distribution latency_ns_;
};

class Run {
 public:
  Run(Target& target, const Step& step, const Observer& observer)
      : target_(target), books_(target.books), step_(step), observer_(observer) {
    books_.faults = {};
    books_.answer_ns = std::make_unique<FineHistogram>();
    books_.arrival_ns = std::make_unique<FineHistogram>();
    books_.times_answers = target.sends_replies() || !awaits_passing_;
    start_ = now_ = last_progress_ = now();
    books_.timed_from = start_ + (step_.messages ? 0 : step_.warm_up.count());
    next_report_ = start_ + progress_interval;
    report_odometer_.reset(start_, completed());
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
      if (step_.rate) {
        Books::Stream& stream = books_.streams[index];
        stream.timeline.plan(stream.sent, due(index),
                             gap_ns() * static_cast<double>(lanes_.size()));
      } else {
        owe(index, endless);
      }
    }
  }

  Result go() && {
    try {
      while (follow_plan()) turn();
      for (const Moment end = now_ + step_.linger.count(); now_ < end;) turn();
    } catch (const Broken& broken) {
      result_.failure = broken.what();
    }
    return conclude();
  }

 private:
  struct Lane {
    std::uint64_t owed = 0;
    bool is_ready = false;
  };

  [[nodiscard]] std::uint64_t completed() const noexcept {
    return awaits_passing_ ? books_.passed : books_.answered;
  }
  [[nodiscard]] std::uint64_t sent() const noexcept { return books_.sent - sent_before_; }
  [[nodiscard]] FineHistogram& latency() const noexcept {
    return awaits_passing_ ? *books_.arrival_ns : *books_.answer_ns;
  }
  [[nodiscard]] double gap_ns() const { return 1e9 / step_.rate.value(); }
  [[nodiscard]] Moment due(std::uint64_t message) const {
    return start_ + static_cast<Moment>(static_cast<double>(message) * gap_ns());
  }
  [[nodiscard]] std::uint64_t missing() const noexcept {
    const bool must_arrive = awaits_passing_ && target_.end() == Target::End::arrived;
    return must_arrive ? books_.sent - books_.arrived : 0;
  }

  /// While the first message waits behind an older backlog, that is the only sign of life.
  [[nodiscard]] std::uint64_t unknown_arrivals() const noexcept {
    return books_.sent == 1 ? books_.faults.unknown : 0;
  }

  /// Moves from phase to phase. Returns false when the step is over.
  bool follow_plan() {
    if (phase_ == Phase::warming_up && now_ >= books_.timed_from) begin_measuring();
    if (phase_ == Phase::measuring &&
        progress() * slices >= static_cast<double>(result_.slices.size() + 1)) {
      result_.slices.push_back(slice_odometer_.read(now_, completed(), latency().snapshot()));
    }
    if (now_ >= next_report_ && !report()) {
      result_.was_interrupted = true;
      if (phase_ == Phase::draining) return false;
    }
    if (phase_ != Phase::draining && (progress() >= 1 || result_.was_interrupted)) end_measuring();

    const bool has_all_passed = completed() == books_.sent && books_.answered == books_.sent;
    if (has_all_passed && phase_ != Phase::draining) last_progress_ = now_;
    if (now_ - last_progress_ > step_.timeout.count()) {
      // If all was answered, it is the last messages that are lost, and nothing has stalled.
      if (phase_ == Phase::draining && books_.answered == books_.sent && missing() > 0) {
        return false;
      }
      has_timed_out_ = true;
      throw Broken(text::join("the target made no progress for ", text::duration(step_.timeout)));
    }
    if (phase_ != Phase::draining || !has_all_passed) return true;
    return missing() > 0 ? now_ - last_progress_ < straggler_time : !target_.is_at_rest();
  }

  [[nodiscard]] double progress() const noexcept {
    if (!step_.messages) {
      return static_cast<double>(now_ - books_.timed_from) /
             static_cast<double>(step_.duration.count());
    }
    const std::uint64_t all = sent_before_ + *step_.messages - completed_before_;
    return all == 0
               ? 1
               : static_cast<double>(completed() - completed_before_) / static_cast<double>(all);
  }

  void begin_measuring() {
    phase_ = Phase::measuring;
    if (observer_.on_mark) observer_.on_mark();
    measured_from_ = now_ = now();
    if (step_.warm_up.count() > 0 && !step_.messages) books_.timed_from = now_;
    completed_before_ = completed();
    busy_ns_ = 0;
    slice_odometer_.reset(now_, completed());
  }

  void end_measuring() {
    if (std::exchange(phase_, Phase::draining) == Phase::warming_up) return;
    const auto elapsed_ns = static_cast<double>(std::max<Moment>(now_ - measured_from_, 1));
    result_.seconds = elapsed_ns / 1e9;
    result_.rate = static_cast<double>(completed() - completed_before_) / result_.seconds;
    result_.busy_share = static_cast<double>(busy_ns_) / elapsed_ns;
    if (step_.rate) {
      // Leaving these out would hide a stall that lasts to the end.
      result_.unsent = fallen_due_ - sent();
      for (std::size_t index = 0; index < lanes_.size(); ++index) {
        const Books::Stream& stream = books_.streams[index];
        const Moment first_due = stream.timeline.due(stream.sent).value_or(now_);
        record_spread(latency(), 0, now_ - first_due, lanes_[index].owed);
      }
    }
    if (observer_.on_mark) observer_.on_mark();
  }

  bool report() {
    next_report_ = now_ + progress_interval;
    return !observer_.on_progress ||
           observer_.on_progress(
               {.phase = phase_,
                .seconds = static_cast<double>(now_ - start_) / 1e9,
                .lately = report_odometer_.read(now_, completed(), latency().snapshot()),
                .under_way = books_.sent - completed()});
  }

  void turn() {
    const bool has_sent = phase_ != Phase::draining && send_what_is_due();
    if (has_sent) count_as_busy();
    target_.await(time_to_spare());
    books_.looked_at = now_ = now();
    if (target_.serve()) {
      count_as_busy();
    } else if (!has_sent && !step_.spins) {
      std::this_thread::yield();  // Or a target that shares this CPU would wait for a tick.
      now_ = now();
    }
    const std::uint64_t reached =
        books_.answered + books_.passed + books_.arrived + unknown_arrivals();
    if (std::exchange(reached_, reached) != reached) last_progress_ = now_;
    for (const std::size_t stream : books_.answered_streams) owe(stream, 0);
    books_.answered_streams.clear();
  }

  void count_as_busy() noexcept {
    const Moment before = std::exchange(now_, now());
    busy_ns_ += now_ - before;
  }

  [[nodiscard]] nanoseconds time_to_spare() const {
    const bool is_sending = phase_ != Phase::draining && allowance() > 0;
    if (step_.spins || (is_sending && !ready_.empty()) || !books_.answered_streams.empty()) {
      return 0ns;
    }
    Moment until = now_ + nanoseconds(5ms).count();
    if (step_.rate && phase_ != Phase::draining && fallen_due_ < step_.messages.value_or(endless)) {
      until = std::min(until, due(fallen_due_) - wake_margin);
    }
    return nanoseconds(std::max<Moment>(until - now_, 0));
  }

  /// How many more may be sent now, by all streams together.
  [[nodiscard]] std::uint64_t allowance() const noexcept {
    const std::uint64_t left = step_.messages.value_or(endless) - sent();
    if (!awaits_passing_) return left;
    return std::min(left, *step_.backlog - std::min(*step_.backlog, books_.sent - books_.passed));
  }

  void owe(std::size_t stream, std::uint64_t count) {
    Lane& lane = lanes_[stream];
    lane.owed += count;
    if (lane.owed > 0 && !std::exchange(lane.is_ready, true)) ready_.push(stream);
  }

  void note_what_falls_due() {
    const auto by_now = static_cast<std::uint64_t>(static_cast<double>(now_ - start_) / gap_ns());
    const std::uint64_t count =
        std::min(by_now + 1, step_.messages.value_or(endless)) - fallen_due_;
    if (count == 0) return;
    if (phase_ == Phase::measuring) {
      record_spread(*lateness_ns_, now_ - due(fallen_due_ + count - 1), now_ - due(fallen_due_),
                    count);
    }
    const std::uint64_t streams = lanes_.size();
    for (std::uint64_t place = 0; place < std::min(count, streams); ++place) {
      owe((fallen_due_ + place) % streams, (count - place + streams - 1) / streams);
    }
    fallen_due_ += count;
  }

  bool send_what_is_due() {
    if (step_.rate) note_what_falls_due();
    const std::uint64_t before = books_.sent;
    for (std::size_t left = ready_.size(); left > 0 && allowance() > 0; --left) {
      const std::size_t index = ready_.pop();
      Books::Stream& stream = books_.streams[index];
      Lane& lane = lanes_[index];
      const std::uint64_t room =
          step_.window - std::min(step_.window, stream.sent - stream.answered);
      const std::uint64_t wanted = std::min(lane.owed, room);
      const std::uint64_t share = std::max<std::uint64_t>(allowance() / left, 1);
      const std::uint64_t count = wanted > 0 ? send(index, std::min(wanted, share)) : 0;
      lane.owed -= count;
      lane.is_ready = false;
      if (count < wanted) owe(index, 0);
    }
    return books_.sent > before;
  }

  std::uint64_t send(std::size_t index, std::uint64_t count) {
    Books::Stream& stream = books_.streams[index];
    const bool must_arrive = target_.end() == Target::End::arrived;
    const std::uint64_t behind =
        must_arrive
            ? stream.sent - stream.arrivals.next()
            : std::min(stream.sent, awaits_passing_ ? books_.sent - books_.passed + slack : 0);
    stream.timeline.forget_before(std::min(stream.answered, stream.sent - behind));
    const Moment due_at = step_.rate ? 0 : now();
    const std::uint64_t taken = target_.send({index, stream.sent}, count);
    if (!step_.rate && taken > 0) stream.timeline.plan(stream.sent, due_at, 0);
    stream.sent += taken;
    books_.sent += taken;
    return taken;
  }

  Result conclude() {
    if (phase_ != Phase::draining) end_measuring();
    result_.offered_rate = step_.rate;
    result_.sent = sent();
    result_.faults = books_.faults;
    if (!result_.failure.empty() && !has_timed_out_) {  // These may yet have come.
      const std::uint64_t under_way = books_.sent - completed();
      if (under_way > 0) result_.failure += text::join(", with ", under_way, " under way");
    } else if (!result_.was_interrupted) {
      result_.faults.lost = missing() - std::min(missing(), books_.faults.refused);
      if (target_.sends_replies()) result_.faults.unanswered = books_.sent - books_.answered;
    }
    result_.end = awaits_passing_           ? target_.end()
                  : target_.sends_replies() ? Target::End::answered
                                            : Target::End::taken;
    result_.latency_ns = latency().snapshot();
    if (awaits_passing_) result_.answer_ns = books_.answer_ns->snapshot();
    result_.lateness_ns = lateness_ns_->snapshot();
    return std::move(result_);
  }

  /// An engine counts a message as finished while it is still on its way to this thread.
  static constexpr std::uint64_t slack = 1U << 14U;

  Target& target_;
  Books& books_;
  const Step& step_;
  const Observer& observer_;
  const bool awaits_passing_ = step_.backlog && target_.end() >= Target::End::arrived;
  const std::uint64_t sent_before_ = books_.sent;

  std::vector<Lane> lanes_{books_.streams.size()};
  Fifo<std::size_t> ready_;
  std::uint64_t fallen_due_ = 0;

  Phase phase_ = Phase::warming_up;
  bool has_timed_out_ = false;
  Moment start_ = 0;
  Moment now_ = 0;
  Moment measured_from_ = 0;
  Moment next_report_ = 0;
  Moment last_progress_ = 0;
  std::uint64_t reached_ = 0;
  std::uint64_t completed_before_ = 0;
  Moment busy_ns_ = 0;
  Odometer slice_odometer_;
  Odometer report_odometer_;
  std::unique_ptr<FineHistogram> lateness_ns_ = std::make_unique<FineHistogram>();
  Result result_;
};

}  // namespace

bool Result::has_kept_up() const noexcept {
  // Without a warm-up, nothing can come through until the first message has.
  const double slack_seconds =
      (0.02 * seconds) + (static_cast<double>(latency_ns.percentile(0)) / 1e9);
  const double offered = offered_rate.value_or(0);
  return (offered - rate) * seconds <= (offered * std::min(slack_seconds, seconds / 4)) + 2;
}

bool Result::is_limited_by_generator() const noexcept {
  constexpr std::uint64_t least_lateness_ns = 20'000;
  if (!offered_rate || !has_kept_up()) return busy_share > 0.85;
  return lateness_ns.percentile(99) > std::max(latency_ns.percentile(99) / 2, least_lateness_ns);
}

Result run(Target& target, const Step& step, const Observer& observer) {
  prctl(PR_SET_TIMERSLACK, 1);  // The default lets every sleep run 50 us over.
  return Run(target, step, observer).go();
}

}  // namespace segue::load
