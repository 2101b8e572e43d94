#pragma once

#include <functional>
#include <memory>

#include <segue/consumer.hpp>

#include "kernel/host/lane.hpp"
#include "kernel/routing/driver.hpp"
#include "kernel/routing/output.hpp"

namespace segue {

/// An output that calls the host's function on its worker, with a `Message` or a `const Message&`.
template <class Argument>
class CallbackOutlet final : public OutputDriver {
 public:
  CallbackOutlet(Output& output, std::function<void(Argument)> callback)
      : output_(output), callback_(std::move(callback)) {}

  void offer(Batch& offered) override;
  void add_to(ComponentStatus& status) const override;

 private:
  bool call(Message& message);
  void deliver(Batch& offered);
  void deliver_and_pass_on(Batch& messages);
  [[gnu::noinline]] void offer_timed(Batch& messages);

  Output& output_;
  std::function<void(Argument)> callback_;
  perf::Calls<perf::Counter> calls_;
};

/// An output that fills a lane for a host thread. Without a store, a message in the lane counts as
/// delivered.
class ConsumerOutlet final : public OutputDriver, private Poller {
 public:
  explicit ConsumerOutlet(Output& output);
  ~ConsumerOutlet() override { output_.worker().unwatch(*this); }

  /// For any thread. Throws if another consumer is open.
  Consumer open_consumer();

  void start() override { output_.worker().expect_unfenced_rings(); }
  void offer(Batch& messages) override;
  void stop() override;
  void close() override;

 private:
  std::size_t poll() override;
  std::size_t settle(std::uint64_t total);
  std::uint64_t bar_host();

  Output& output_;
  const std::shared_ptr<Lane> lane_;
  bool is_full_ = false;
  Fifo<Message> unsettled_;  // With a store, copies of those in the lane. Empty if taken back.
  std::uint64_t settled_ = 0;
};

}  // namespace segue
