#include "kernel/runtime/events.hpp"

#include <array>
#include <deque>
#include <thread>

#include <segue/text.hpp>

#include "kernel/runtime/doorbell.hpp"
#include "kernel/runtime/mpmc_queue.hpp"
#include "kernel/runtime/tuning.hpp"

namespace segue {

class Events::Channel {
 public:
  Channel(std::function<void(const Event&)> callback, std::size_t senders, Threads threads)
      : callback_(std::move(callback)) {
    while (senders_.size() < senders) senders_.emplace_back(queue_);
    if (threads == Threads::pinned) thread_ = std::thread([this] { run(); });
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  ~Channel() {
    closing_ = true;
    bell_.ring();
    if (thread_.joinable()) thread_.join();
    deliver();
  }

  void send(std::size_t sender, Event event) {
    if (queue_.size() >= tuning::event_backlog) {
      ++missed_;
      return;
    }
    senders_[sender].push(std::move(event));
    bell_.ring();
  }

  void deliver() {
    while (queue_.size() > 0) {
      std::array<std::unique_ptr<Event>, 16> batch;
      for (const auto& event : std::span(batch).first(queue_.take(batch))) call(*event);
    }
    if (missed_ > 0) {
      call({.severity = Severity::warning,
            .text = text::join(missed_.exchange(0), " events came too fast to be reported")});
    }
  }

 private:
  void run() {
    while (!closing_) {
      deliver();
      bell_.announce(Doorbell::Ringers::fenced);
      if (queue_.size() == 0 && !closing_) bell_.block(tuning::longest_sleep);
      bell_.retract();
    }
  }

  void call(const Event& event) noexcept {
    try {
      callback_(event);
    } catch (...) {  // NOLINT(bugprone-empty-catch): this callback is where it would be reported
    }
  }

  Doorbell bell_;
  std::function<void(const Event&)> callback_;
  MpmcQueue<Event> queue_;
  std::deque<MpmcQueue<Event>::Sender> senders_;
  std::atomic<std::size_t> missed_{0};
  std::atomic<bool> closing_{false};
  std::thread thread_;
};

Events::Events(std::function<void(const Event&)> callback, std::size_t senders, Threads threads) {
  if (callback) channel_ = std::make_unique<Channel>(std::move(callback), senders, threads);
}

Events::~Events() = default;

void Events::send(std::size_t sender, Event event) {
  if (channel_) channel_->send(sender, std::move(event));
}

void Events::close() noexcept { channel_.reset(); }

void Events::deliver() {
  if (channel_) channel_->deliver();
}

}  // namespace segue
