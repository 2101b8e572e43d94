#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/reactor/line.hpp"
#include "io/reactor/sideline.hpp"
#include "kernel/routing/loop_guard.hpp"
#include "kernel/routing/output.hpp"

namespace segue::io {

/// Messages that go to a sideline together, as copies.
struct Load {
  enum class Fate : std::uint8_t { unsent, delivered, refused };

  struct Item {
    Message message;
    LoopGuard::Sends sends{};
    Fate fate = Fate::unsent;
    std::string cause{};  ///< Of a refusal, which sends it to the error queue.
  };

  std::vector<Item> items;
  std::string peer;  ///< What the carrier is connected to, if it has connections.
  std::atomic<bool> is_called_off = false;
};

/// The half of an output that may block. Only the sideline calls it.
class Carrier {
 public:
  virtual ~Carrier() = default;

  /// Gives each item its fate. Those left unsent come first in the next load, which after an
  /// exception waits for the retry policy. An empty load only tests the way.
  virtual void carry(Load& load) = 0;

  /// The point has stopped.
  virtual void rest() {}
};

/// Has one load carried at a time. The next is what has gathered meanwhile.
class SidelineOutput final : public OutputDriver {
 public:
  struct Options {
    std::size_t most_in_a_load = 1;
    RetryOptions retry{};
    std::optional<std::chrono::nanoseconds> test_interval{};  ///< While there is nothing to carry.
  };

  SidelineOutput(Output& output, std::shared_ptr<Carrier> carrier, const Options& options);

  void start() override;
  void stop() override;
  void close() override { sideline_.disown(); }
  void offer(Batch& messages) override;
  std::size_t flush() override;
  [[nodiscard]] bool is_busy() const override { return !gathered_.empty() || !sent_.empty(); }
  [[nodiscard]] bool is_starting() const override { return line_.is_untried(); }
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override;

 private:
  void try_again();
  void send_load();
  void on_carried(const std::string& failure);
  void put_back();

  Output& output_;
  const std::shared_ptr<Carrier> carrier_;
  const Options options_;
  Batch gathered_;
  std::size_t gathered_bytes_ = 0;
  Batch sent_;                  // The messages of which the load has copies.
  std::shared_ptr<Load> load_;  // While it is being carried.
  bool has_failed_ = false;     // And waits to retry.
  bool has_put_back_ = false;
  Line line_;
  Timer timer_;  // For the next retry or test.
  Sideline sideline_;
};

}  // namespace segue::io
