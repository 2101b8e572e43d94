#include "kernel/host/inlet.hpp"

#include <algorithm>
#include <utility>

#include "kernel/host/gathering.hpp"

namespace segue {

/// The worker's end of one producer's lane.
class Inlet::Feed final : public Source, private Poller {
 public:
  Feed(Inlet& inlet, std::uint64_t number, std::shared_ptr<Lane> lane)
      : Source(inlet.input_),
        inlet_(inlet),
        number_(number),
        input_(inlet.input_),
        lane_(std::move(lane)),
        gather_time_(input_.worker().commons().options.threads == Threads::pinned
                         ? input_.worker().clock().ticks(tuning::gather_time)
                         : 0) {
    input_.worker().expect_unfenced_rings();
    input_.worker().watch(*this);
  }
  ~Feed() override { input_.worker().unwatch(*this); }

  [[nodiscard]] Lane& lane() const noexcept { return *lane_; }

  void sweep(Batch& leftovers) {
    MessageId last = 0;
    while (lane_->available() > 0) {
      Message message = lane_->pop();
      last = message.id();
      leftovers.push(std::move(message));
    }
    if (last != 0) await_flush_of(last);
  }

 private:
  void await_flush_of(MessageId id) {
    if (Recorder* recorder = input_.worker().recorder()) recorder->await_flush(*this, id);
  }

  void on_flushed(std::uint64_t id) override {
    lane_->settled = id;
    lane_->host_bell().ring();
  }

  std::size_t poll() override {
    if (is_waiting() || is_behind_closed_lane()) return 0;
    const Ticks now = input_.worker().clock().last();
    if (now < next_look_) {
      input_.worker().stay_awake();
      return 0;
    }

    // Pairs with the release in the producer's destructor, which follows its last publish.
    const bool abandoned = !lane_->occupied.load(std::memory_order_acquire);
    const std::size_t ready = lane_->next_batch(tuning::lane_batch);
    const std::size_t taken = ready > 0 ? admit(ready) : 0;
    found_ += taken;
    const bool has_caught_up = taken == ready && ready < tuning::lane_batch;
    if (has_caught_up && gathering_.should_pause(std::exchange(found_, 0))) {
      next_look_ = now + gather_time_;
    }
    if (abandoned && has_caught_up && lane_->available() == 0) inlet_.retire(number_);
    return taken;
  }

  // A thread that closes one producer and opens another expects its messages to stay in order.
  bool is_behind_closed_lane() noexcept {
    may_be_behind_ =
        may_be_behind_ && !inlet_.closed_lanes_.empty() && *inlet_.closed_lanes_.begin() < number_;
    return may_be_behind_;
  }

  void resume() override { admit(lane_->next_batch(tuning::lane_batch)); }

  std::size_t admit(std::size_t ready) {
    Lane& lane = *lane_;
    std::size_t taken = 0;
    std::size_t bytes = 0;
    MessageId last = 0;
    for (Input::Admission gate(input_, *this); taken < ready && gate.is_open(); ++taken) {
      Message message = lane.pop();
      last = message.id();
      bytes += gate.admit(std::move(message));
    }
    if (taken > 0) {
      await_flush_of(last);
      lane.release(bytes);
      lane.host_bell().ring_unfenced();
    }
    return taken;
  }

  Inlet& inlet_;
  const std::uint64_t number_;
  bool may_be_behind_ = true;
  Input& input_;
  const std::shared_ptr<Lane> lane_;
  const Ticks gather_time_;
  Ticks next_look_ = 0;
  std::size_t found_ = 0;  // Since the last look.
  Gathering gathering_;
};

Inlet::Inlet(Input& input) : input_(input) {}
Inlet::~Inlet() = default;

Producer Inlet::open_producer() {
  Worker& worker = input_.worker();
  auto lane =
      std::make_shared<Lane>(worker, std::min(tuning::lane_bytes, input_.options().memory_budget));
  Producer producer = make_producer(lane, worker.commons());
  const std::scoped_lock lock(arrivals_mutex_);
  lane->closed = lane->is_final = closed_;
  if (!closed_) {
    arrivals_.push_back(std::move(lane));
    worker.mailbox()->post([this] { adopt_arrivals(); });
  }
  return producer;
}

void Inlet::adopt_arrivals() {
  const std::scoped_lock lock(arrivals_mutex_);
  for (std::shared_ptr<Lane>& lane : arrivals_) {
    std::erase_if(open_lanes_, [this](std::uint64_t number) {
      return !feeds_.at(number)->lane().occupied && closed_lanes_.insert(number).second;
    });
    open_lanes_.insert(++lanes_opened_);
    feeds_.emplace(lanes_opened_, std::make_unique<Feed>(*this, lanes_opened_, std::move(lane)));
  }
  arrivals_.clear();
}

void Inlet::retire(std::uint64_t number) {
  open_lanes_.erase(number);
  closed_lanes_.erase(number);
  feeds_.erase(number);
}

bool Inlet::wind_down() {
  {
    const std::scoped_lock lock(arrivals_mutex_);
    closed_ = true;
  }
  adopt_arrivals();
  for (const auto& [number, feed] : feeds_) feed->lane().closed = true;
  input_.worker().mailbox()->bell().heavy_fence();
  for (const auto& [number, feed] : feeds_) feed->lane().await_host();  // No send succeeds unseen.
  return true;
}

void Inlet::close() {
  for (const auto& [number, feed] : feeds_) {
    feed->lane().is_final = true;
    feed->lane().host_bell().ring();
  }
}

bool Inlet::has_backlog() const {
  return std::ranges::any_of(
      feeds_, [](const auto& entry) { return entry.second->lane().available() > 0; });
}

void Inlet::sweep(Batch& leftovers) {
  for (const auto& [number, feed] : feeds_) feed->sweep(leftovers);
}

}  // namespace segue
