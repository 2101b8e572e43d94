#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/config/profile.hpp"
#include "tools/notify/board.hpp"
#include "tools/notify/census.hpp"

namespace segue::notify {

/// Tells what is amiss from one status after another. Their uptime measures how long.
class Watch {
 public:
  [[nodiscard]] std::vector<Notification> findings(const Status& status,
                                                   const config::Profiles& profiles,
                                                   const Tally& tally, WallTime wall_now);

 private:
  /// When a running component last did each.
  struct Trace {
    std::uint64_t messages = 0;
    std::chrono::nanoseconds moved{};
    std::chrono::nanoseconds connected{};
  };
  using Traces = std::map<std::pair<ComponentKind, std::string>, Trace>;

  Traces traces_;
};

}  // namespace segue::notify
