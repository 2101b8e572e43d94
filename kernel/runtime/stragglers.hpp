#pragma once

#include <chrono>
#include <future>
#include <utility>
#include <vector>

namespace segue {

/// Helper threads that have been told to end. A reload must not wait for them, so the engine's end
/// does, but not long for one that hangs.
class Stragglers {
 public:
  Stragglers() = default;
  Stragglers(const Stragglers&) = delete;
  Stragglers& operator=(const Stragglers&) = delete;
  ~Stragglers() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    for (const std::future<void>& end : ends_) end.wait_until(deadline);
  }

  /// For while no worker runs.
  void add(std::future<void> end) {
    std::erase_if(ends_, [](const std::future<void>& each) {
      return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    ends_.push_back(std::move(end));
  }

 private:
  std::vector<std::future<void>> ends_;
};

}  // namespace segue
