#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include <segue/key.hpp>

#include "kernel/routing/driver.hpp"

namespace segue {

/// Several drivers of one output. All messages with the same value of a property go to the same
/// one, and so keep their order. It holds none itself, so what a driver gives back is still first.
class Spread final : public OutputDriver {
 public:
  using MakeLane = std::function<std::unique_ptr<OutputDriver>()>;

  /// For one lane, just that.
  static std::unique_ptr<OutputDriver> make(std::size_t lanes, std::string_view order_key,
                                            const MakeLane& make_lane);
  explicit Spread(Key order_key) noexcept : order_key_(order_key) {}

  void start() override;
  void stop() override;
  void close() override;
  void offer(Batch& messages) override;
  [[nodiscard]] std::size_t lookahead() const noexcept override { return 4 * lanes_.size(); }
  [[nodiscard]] bool is_starting() const override;
  [[nodiscard]] bool is_busy() const override;
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override;

  static constexpr std::size_t most_lanes = 64;

 private:
  std::vector<std::unique_ptr<OutputDriver>> lanes_;
  Key order_key_;
};

}  // namespace segue
