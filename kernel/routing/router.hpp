#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/point_options.hpp>

#include "kernel/routing/directory.hpp"
#include "kernel/routing/driver.hpp"
#include "kernel/routing/loop_guard.hpp"
#include "kernel/routing/output.hpp"
#include "kernel/runtime/timers.hpp"

namespace segue {

/// An output router: moves each message's handle into the queues of the routes behind its
/// destinations. An input router does no work, and exists only in the directory.
class Router final : public OutputDriver {
 public:
  Router(Output& output, RouterOutputOptions options, Directory& directory, std::uint32_t locker);

  bool offer(Message& message) override;
  void stop() override;

 private:
  /// The input routers that a message goes to.
  struct Choice {
    const Directory::Match* single = nullptr;  // If one name said it all, and leads to one route.
    std::vector<std::uint32_t> inputs;         // Otherwise.
    std::optional<std::string_view> invalid;   // A name that leads nowhere.

    [[nodiscard]] bool is_valid() const noexcept {
      return !invalid && (single != nullptr || !inputs.empty());
    }
    void clear() noexcept {
      single = nullptr;
      inputs.clear();
      invalid.reset();
    }
  };

  void add_destination(Choice& choice, std::string_view name);
  void add_inputs(Choice& choice, const Directory::Match& match) const;
  bool fall_back(Message& message);
  void send_static(Message& message);
  void send(Message& message, Choice& choice);
  void send_to_many(Message& message, Choice& choice);
  bool passes_loop_guard(Message& message);
  bool retry(const std::string& cause);
  void reject(Message& message, std::string cause);

  Output& output_;
  Worker& worker_;
  const Directory& directory_;
  std::span<perf::Traffic<perf::Counter>> input_traffic_;
  const std::uint32_t locker_;
  const LoopGuard guard_;
  const std::uint64_t send_limit_;
  const RouterOutputOptions options_;

  Choice static_choice_;
  Choice choice_;  // For the message in hand. A member, so that it keeps its memory.
  std::vector<Route*> routes_;
  std::string scratch_;

  std::int64_t failures_ = 0;
  Timer retry_timer_;
};

}  // namespace segue
