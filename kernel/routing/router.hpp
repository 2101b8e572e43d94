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

  static bool may_retry(const RouterOutputOptions& options) noexcept;

  void offer(Batch& offered) override;
  std::size_t flush() override;
  void stop() override;
  [[nodiscard]] bool is_busy() const override { return !pipeline_.empty(); }

 private:
  /// The input routers that a message goes to.
  struct Choice {
    std::vector<std::uint32_t> inputs;
    std::optional<std::string_view> invalid;  // A name that leads nowhere.
  };

  /// The part of finding a destination that misses no cache. Empty for an unusual message.
  struct Lookup {
    const properties::Entry* named = nullptr;
    const Directory::Match* slot = nullptr;  // Where to search for `named`, or the static match.
  };

  struct Pending {
    Message message;
    Lookup lookup;
  };

  static bool should_pipeline(const RouterOutputOptions& options,
                              const Directory& directory) noexcept;
  [[nodiscard]] Lookup scan(const Envelope& envelope) const noexcept;
  [[nodiscard]] Lookup begin_lookup(const Envelope& envelope) const noexcept;
  void enter_pipeline(Batch& messages);
  void leave_pipeline();
  const Directory::Match* prepare_usual(Envelope& envelope, Lookup lookup);
  bool prepare_for(const Directory::Match& match, Envelope& envelope);
  bool count_and_strip(Envelope& envelope, const properties::Entry* named);
  void hand_on(const Directory::Match& match, Batch&& messages);
  bool take_general_way(Message& message);
  void add_destination(Choice& choice, std::string_view name);
  bool fall_back(Message& message);
  void send_static(Message& message);
  void send(Message& message, Choice& choice);
  void deliver(std::uint32_t input, Message&& message);
  void remove_property(Envelope& envelope, Key key);
  bool passes_loop_guard(Message& message);
  bool retry(const std::string& cause);
  void reject(Message& message, std::string cause);

  Output& output_;
  Worker& worker_;
  const Directory& directory_;
  std::span<perf::Traffic<perf::Counter>> input_traffic_;
  const std::uint32_t locker_;
  const bool may_leave_locker_;
  const LoopGuard guard_;
  const std::uint64_t send_limit_;
  const Directory::Match* static_match_ = nullptr;  // If delivery is static, to one name.
  const bool is_pipelined_;
  const RouterOutputOptions options_;

  // A directory too large for the cache is read a few messages behind its prefetches.
  Fifo<Pending> pipeline_;

  Choice static_choice_;
  Choice choice_;  // For the message in hand. A member, so that it keeps its memory.
  std::string scratch_;

  std::int64_t failures_ = 0;
  Timer retry_timer_;
};

}  // namespace segue
