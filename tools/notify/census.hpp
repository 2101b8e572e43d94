#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include <segue/engine.hpp>

namespace segue::notify {

/// Messages in the error and hold queues.
struct SetAside {
  std::uint64_t errors = 0;
  std::uint64_t held = 0;
};

/// By where they failed or were held, which the topology may no longer have.
struct Tally {
  std::map<std::pair<ComponentKind, std::string>, SetAside> counts;

  [[nodiscard]] SetAside of(ComponentKind kind, const std::string& name) const {
    const auto found = counts.find({kind, name});
    return found != counts.end() ? found->second : SetAside();
  }
};

/// The engine counts those queues only as wholes. This reads them when they have changed, but for
/// no more than a twentieth of the time. Any thread may call.
class Census {
 public:
  explicit Census(const Engine& engine) noexcept : engine_(engine) {}

  [[nodiscard]] std::shared_ptr<const Tally> tally(const Status& status);

  /// After a reload, which can rename where they are counted.
  void start_afresh();

 private:
  const Engine& engine_;
  std::mutex mutex_;
  std::shared_ptr<const Tally> tally_ = std::make_shared<Tally>();
  std::optional<std::array<std::uint64_t, 3>> counted_at_;
  std::chrono::steady_clock::time_point rested_;
};

}  // namespace segue::notify
