#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel/routing/open_batch.hpp"
#include "kernel/routing/output.hpp"
#include "kernel/routing/stage.hpp"
#include "kernel/routing/step.hpp"
#include "kernel/routing/walk.hpp"
#include "kernel/routing/wave.hpp"
#include "kernel/runtime/timers.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue {

/// Gives the messages of its queue to its filters, and hands on what comes of them. They leave in
/// the order in which they entered, and parts in the order in which they were split.
///
/// A message that only passes one filter after another takes the straight path, which is here. For
/// any other there is the `Walk`, and for a busy route with slow filters the `Wave`.
class alignas(detail::cache_line) Route final : public Stage {
 public:
  struct Wiring {
    Connectors entry;  ///< It and the steps' connectors point into `steps`.
    std::vector<Step> steps;
    std::vector<Step*> filters;              ///< Each after all that lead to it.
    std::map<std::string, Connector> exits;  ///< By each present or former name, folded.
  };

  Route(Worker& worker, std::string name, State state, const RouteOptions& options);
  void install(Wiring wiring);

  void accept(Batch&& messages) override {
    enqueue(std::move(messages));
    worker().scheduler().schedule(*this);
  }
  void line_up(Batch&& messages) override { accept(std::move(messages)); }
  std::size_t take_turn(std::size_t limit) override;
  bool wind_down() override { return !is_running() || !has_unfinished(); }
  [[nodiscard]] ComponentKind kind() const noexcept override { return ComponentKind::route; }
  void add_to(ComponentStatus& status) const override;

  [[nodiscard]] const RouteOptions& options() const noexcept { return options_; }
  [[nodiscard]] std::span<Step* const> filters() const noexcept { return filters_; }
  [[nodiscard]] Step* find_step(std::string_view name);

  /// The filter that takes over what one of this kind and name has kept. An unnamed one goes by its
  /// number, which changes with any filter put before it, so then the only one of its kind will do.
  template <class Kind>
  [[nodiscard]] Step* find_heir(std::string_view name) {
    const auto is_of_kind = [](const Step* step) {
      return step != nullptr && dynamic_cast<const Kind*>(step->filter.get()) != nullptr;
    };
    if (Step* step = find_step(name); is_of_kind(step)) return step;
    const bool is_number = name.find_first_not_of("0123456789") == std::string_view::npos;
    if (!is_number || std::ranges::count_if(filters_, is_of_kind) != 1) return nullptr;
    return *std::ranges::find_if(filters_, is_of_kind);
  }

  /// With a store, its queue of the messages that go ahead of the rest.
  [[nodiscard]] Label under_way_label() const noexcept { return under_way_label_; }
  void set_under_way_label(Label label) noexcept { under_way_label_ = label; }

  /// For any worker, before it sends one here. The message's own crossing publishes this.
  void expect_bookmarks() noexcept {
    if (!is_wary_.load(std::memory_order_relaxed)) is_wary_.store(true, std::memory_order_relaxed);
  }

  /// Whether it shares its worker with realtime work, and must make way between filter calls.
  void set_yielding(bool is_yielding) noexcept;

  /// From now on, closes its batches whenever it has nothing else to do.
  void hurry();
  [[nodiscard]] bool is_gathering() const noexcept { return gathered_.value() > 0; }

 private:
  friend class Walk;

  void on_state() override;
  void run_straight(Batch& messages);
  void turn_off(Step& step, Call& call, Message&& message);
  void leave(Output& output, Message&& message) {
    if (&output != leaving_for_) [[unlikely]] {
      hand_on();
      leaving_for_ = &output;
    }
    leaving_.push(std::move(message));
  }
  [[gnu::always_inline]] void hand_on() {
    if (!leaving_.empty()) worker().hand(*leaving_for_, std::move(leaving_));
  }
  std::size_t end_turn(Batch& rest, std::size_t messages, std::size_t bytes);

  /// Only the walk times filters, so such a turn takes it.
  [[nodiscard]] bool is_due_for_timing() noexcept {
    return worker().clock().last() >= next_timing_ ||
           traffic().messages.value() >= next_timed_message_;
  }
  std::size_t take_wary_turn(std::size_t limit);
  [[nodiscard]] Ticks end_of_turn() const;
  [[nodiscard]] bool needs_care(const Batch& messages) const;
  [[nodiscard]] bool has_unfinished() const noexcept;
  void sort_out();
  std::size_t close_due_batches();
  void add_member(OpenBatch& batch, Message&& member);
  void return_members();

  [[nodiscard]] Connector find_exit(std::string_view name) const;
  void trace(Message& message, const Step* step) {
    if (is_traced_) [[unlikely]] {
      add_to_trace(message, step);
    }
  }
  void add_to_trace(Message& message, const Step* step);
  void fail(QueuedMessage failed);

  void pause_if_overdrawn(std::uint16_t input);
  bool pause_for_store();
  void pause(std::chrono::nanoseconds length);

  bool can_run_ = false;
  bool has_steps_ = false;
  std::atomic<bool> is_wary_;  // Of anything that the straight path does not look for.
  Ticks next_timing_ = 0;
  std::uint64_t next_timed_message_ = 0;
  perf::Counter turns_;
  Connectors entry_;

  // A run of messages for one output, handed on when the turn ends or another output is next.
  Output* leaving_for_ = nullptr;
  Batch leaving_;

  const RouteOptions options_;
  const bool is_traced_;
  bool may_parse_ = false;
  bool may_take_long_ = false;
  bool is_yielding_ = false;
  bool is_timing_ = false;
  bool is_hurried_ = false;
  bool is_unsorted_ = false;  // What goes ahead may be anywhere in the queue.
  Label under_way_label_ = 0;
  std::vector<Step> steps_;
  std::vector<Step*> filters_;
  std::map<std::string, Connector> exits_;
  std::list<OpenBatch> batches_;
  perf::Counter gathered_;
  Walk walk_{*this};
  std::unique_ptr<Wave> wave_;
  std::optional<std::uint16_t> has_multiplied_;  // The input of a message that was split.
  std::uint16_t overdrawn_input_ = 0;
  Timer overdraft_timer_;
};

/// The filter of an exit.
std::unique_ptr<Filter> make_exit();

}  // namespace segue
