#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <segue/engine.hpp>

#include "tools/config/configuration.hpp"
#include "tools/files.hpp"
#include "tools/load/berth.hpp"
#include "tools/load/target.hpp"

namespace segue::load {

/// Where messages enter and leave a configuration that runs in this process.
struct Doors {
  /// By default every input that a route takes from, but for routers.
  std::vector<std::string> inputs{};

  /// An output that must get every message, once and in order.
  std::optional<std::string> far_end{};
  Bytes bytes = Bytes::must_stay;

  /// Where a journal is kept meanwhile, if the configuration has one.
  std::filesystem::path scratch{};
};

/// A configuration's real routes, routers, workers and journal. Its other points are stand-ins that
/// the generator's thread sends to and receives from, with a stream for each input.
class EngineTarget final : public Target {
 public:
  /// Throws `std::invalid_argument` for a wrong door, and what `Engine` throws.
  EngineTarget(const Script& script, config::Configuration configuration, const Doors& doors);

  [[nodiscard]] const Engine& engine() const { return engine_.value(); }

  /// Why the first message failed that did. Empty if none has.
  [[nodiscard]] std::string first_failure() const;

  [[nodiscard]] End end() const override { return far_end_ ? End::arrived : End::finished; }
  [[nodiscard]] bool sends_replies() const override { return false; }
  std::uint64_t send(Serial first, std::uint64_t count) override;
  void await(std::chrono::nanoseconds /*timeout*/) override {}  // Consumers are polled.
  bool serve() override;
  bool is_at_rest() override;

 private:
  /// Messages of one stream with consecutive ids.
  struct Run {
    MessageId first_id = 0;
    Serial first{};
    std::uint64_t count = 0;
  };

  struct Entrance {
    std::size_t point = 0;
    Producer producer;
    std::deque<Run> runs{};
  };

  static std::vector<std::size_t> find_inputs(const Topology& topology, const Doors& doors);
  [[nodiscard]] std::optional<Serial> serial_of(MessageId origin) const noexcept;
  bool receive(std::size_t exit);
  void count_finished();

  const Script& script_;
  const Bytes bytes_;
  std::optional<std::size_t> far_end_;  // Among the exits.
  mutable std::mutex failure_mutex_;
  std::string first_failure_;
  std::optional<Scratch> scratch_;
  std::optional<Engine> engine_;
  std::optional<Berth> berth_;
  std::vector<Entrance> entrances_;
  std::vector<Consumer> exits_;
  std::vector<Message> received_;
  Moment next_count_ = 0;
  bool is_gathering_ = false;
};

}  // namespace segue::load
