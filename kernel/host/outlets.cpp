#include "kernel/host/outlets.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "kernel/message/loan.hpp"

namespace segue {

namespace {

[[gnu::cold, gnu::noinline]] void reject_for_exception(Output& output, Message&& message) {
  output.reject({.message = std::move(message), .cause = current_exception_text()});
}

/// Fetches bodies from the core that wrote them, a few messages ahead of the callback that reads
/// them. They go to the second cache, which has many more misses under way than the first.
class Forerunner {
 public:
  explicit Forerunner(const Batch& messages) noexcept
      : left_(messages.bytes() > messages.size() * detail::thread_gap ? messages.size() : 0),
        next_(left_ > 0 ? &messages.front() : nullptr) {
    for (std::size_t lead = 0; lead < distance && left_ > 0; ++lead) step();
  }

  void step() noexcept {
    if (left_ == 0) return;
    const std::size_t size = std::min<std::size_t>(next_->size, most_bytes);
    for (std::size_t at = detail::cache_line; at < size; at += detail::cache_line) {
      __builtin_prefetch(next_->body + at, 0, 2);
    }
    next_ = next_->next;
    --left_;
  }

 private:
  static constexpr std::size_t distance = 4;
  static constexpr std::size_t most_bytes = 2048;  // From there on, the processor takes over.

  std::size_t left_;
  const Envelope* next_;
};

}  // namespace

// Each returns whether the callback did.

template <>
[[gnu::always_inline]] inline bool CallbackOutlet<const Message&>::call(Message& message) {
  try {
    callback_(message);
  } catch (...) {
    reject_for_exception(output_, std::move(message));
    return false;
  }
  if (Envelope* envelope = MessageAccess::take(message); let_go(envelope)) destroy(envelope);
  return true;
}

template <>
[[gnu::always_inline]] inline bool CallbackOutlet<Message>::call(Message& message) {
  Loan loan(message);
  try {
    callback_(std::move(message));
  } catch (...) {
    reject_for_exception(output_, loan.original());
    return false;
  }
  return true;
}

template <class Argument>
void CallbackOutlet<Argument>::deliver_and_pass_on(Batch& messages) {
  while (!messages.empty() && output_.is_running()) {
    Message message = messages.pop();
    const Charge charge = Charge::of(message);
    const Message kept = message.copy();
    if (!call(message)) continue;
    output_.worker().ledger().refund(charge);
    output_.delivered(kept);
  }
}

template <class Argument>
void CallbackOutlet<Argument>::offer(Batch& offered) {
  const bool is_timed = output_.passes_on() || output_.is_sample_due(offered.size());
  is_timed ? offer_timed(offered) : deliver(offered);
}

template <class Argument>
void CallbackOutlet<Argument>::offer_timed(Batch& messages) {
  if (messages.empty()) return;
  Clock& clock = output_.worker().clock();
  const std::size_t offered = messages.size();
  const std::int64_t arrival_ns =
      std::midpoint(messages.front().arrival_ns, messages.back().arrival_ns);
  const Ticks start = clock.now();
  output_.passes_on() ? deliver_and_pass_on(messages) : deliver(messages);
  const std::uint64_t elapsed_ns = clock.ns(clock.now() - start);
  if (!output_.passes_on()) {  // As of the message in the middle, which has not waited for all.
    const auto later_ns = static_cast<std::int64_t>(elapsed_ns * (offered - 1) / (2 * offered));
    output_.sample_latency(arrival_ns + later_ns);
  }
  calls_.timed_ns.add(elapsed_ns);
  calls_.timed_calls.add(offered - messages.size());
}

template <class Argument>
void CallbackOutlet<Argument>::add_to(ComponentStatus& status) const {
  status.callback += calls_;
  status.callback.calls = status.traffic.messages;
}

template <class Argument>
[[gnu::always_inline]] inline void CallbackOutlet<Argument>::deliver(Batch& offered) {
  Batch messages = offered.take_all();
  Ledger& ledger = output_.worker().ledger();
  std::size_t delivered = messages.size();
  std::size_t bytes = messages.bytes();
  for (Forerunner forerunner(messages); !messages.empty();) {
    forerunner.step();
    Message message = messages.pop();
    const Charge charge = Charge::of(message);
    const std::size_t size = message.body().size();
    const MessageId id = message.id();
    if (call(message)) [[likely]] {
      ledger.refund(charge);
      output_.record_delivery(id);
      continue;
    }
    --delivered;
    bytes -= size;
    if (!output_.is_running()) break;
  }
  output_.count(delivered - messages.size(), bytes - messages.bytes());
  offered.append(std::move(messages));
}

template class CallbackOutlet<Message>;
template class CallbackOutlet<const Message&>;

ConsumerOutlet::ConsumerOutlet(Output& output)
    : output_(output), lane_(std::make_shared<Lane>(output.worker(), tuning::lane_bytes)) {}

Consumer ConsumerOutlet::open_consumer() {
  if (lane_->occupied.exchange(true, std::memory_order_acquire)) {  // Pairs with Consumer::Vacate.
    throw std::logic_error(output_.name() + " has a consumer already");
  }
  return Consumer(lane_);
}

void ConsumerOutlet::offer(Batch& messages) {
  while (!messages.empty() && lane_->has_room()) {
    Message message = messages.pop();
    output_.worker().ledger().refund(Charge::of(message));
    envelope_of(message).charge = 0;
    lane_->is_stored ? unsettled_.push(message.copy()) : output_.delivered(message);
    lane_->stage(std::move(message));
  }
  is_full_ = !messages.empty();
  if (is_full_ || !unsettled_.empty()) {
    lane_->worker_waits.store(true, std::memory_order_relaxed);
    output_.worker().watch(*this);
  }
  lane_->publish();
  lane_->host_bell().ring_unfenced();
}

std::size_t ConsumerOutlet::poll() {
  std::size_t work = settle(lane_->settled.load(std::memory_order_relaxed));
  if (is_full_ && lane_->has_room()) {
    is_full_ = false;
    output_.wake();
    ++work;
  }
  if (!is_full_ && unsettled_.empty()) {
    lane_->worker_waits.store(false, std::memory_order_relaxed);
    output_.worker().unwatch(*this);
  }
  return work;
}

std::size_t ConsumerOutlet::settle(std::uint64_t total) {
  const std::uint64_t before = settled_;
  for (; settled_ < total; ++settled_) {
    if (const Message message = unsettled_.pop()) output_.delivered(message);
  }
  return settled_ - before;
}

/// Keeps the host from the lane until `barred` is cleared, and returns how much it has popped.
std::uint64_t ConsumerOutlet::bar_host() {
  lane_->barred = true;
  lane_->worker_bell().heavy_fence();
  lane_->await_host();
  return lane_->popped();
}

// What is in the lane is still in this output's queue, so a stop takes it back.
void ConsumerOutlet::stop() {
  if (!lane_->is_stored) return;
  Batch unreceived;
  for (std::size_t index = bar_host() - settled_; index < unsettled_.size(); ++index) {
    if (unsettled_[index]) unreceived.push(std::move(unsettled_[index]));
  }
  lane_->revoked = settled_ + unsettled_.size();
  lane_->barred = false;
  output_.put_back(std::move(unreceived));
}

void ConsumerOutlet::close() {
  if (lane_->is_stored) settle(bar_host());  // What the host has by now must not come again.
  lane_->closed = true;
  lane_->host_bell().ring();
}

}  // namespace segue
