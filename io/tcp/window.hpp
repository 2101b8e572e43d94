#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <segue/tcp.hpp>

#include "io/formats/hl7/acknowledgement.hpp"
#include "kernel/routing/output.hpp"
#include "kernel/runtime/fifo.hpp"

namespace segue::tcp {

/// The messages that an output has sent and is not yet done with. It knows nothing of sockets: it
/// is told what was written and what was answered, and tells the output what became of each.
class Window {
 public:
  enum class Awaits : std::uint8_t {
    write,              ///< Nothing will be answered.
    any_answer,         ///< An AA or a CA.
    application_answer  ///< An AA; a CA before it is not the end.
  };

  /// What to do once the refused messages are back in the queue.
  struct Setback {
    std::optional<std::chrono::nanoseconds> delay;  ///< None if retries have run out.
    std::string cause;
  };

  Window(Output& output, const Options& options) noexcept : output_(output), options_(options) {}

  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] bool has_room() const noexcept {
    return unanswered_ < options_.window && !setback_;
  }
  [[nodiscard]] bool awaits_answer() const noexcept { return unanswered_ > 0; }

  /// `end` is the position in the stream at which its frame ends.
  void add(Message&& message, Awaits awaits, std::string_view control_id, std::uint64_t end) {
    if (awaits != Awaits::write) ++unanswered_;
    entries_.push(
        {.message = std::move(message), .control_id = control_id, .end = end, .awaits = awaits});
  }

  /// The stream is written up to `position`. Returns whether that delivered anything.
  bool on_written(std::uint64_t position);

  /// Returns whether the reply answers a message in the window.
  bool on_reply(const hl7::Reply& reply, std::string_view whole_reply);

  /// Where the oldest frame ends, and its message. Both require `!empty()`.
  [[nodiscard]] std::uint64_t oldest_end() noexcept { return entries_.front().end; }
  [[nodiscard]] MessageId oldest_id() noexcept { return entries_.front().message.id(); }

  /// Whether messages were refused, and all others have had their outcome.
  [[nodiscard]] bool is_set_back() const noexcept { return setback_ && refused_ == live_count(); }

  /// Returns everything to the front of the output's queue, in order.
  std::optional<Setback> put_back();

  /// An operator has started the point again, so every message gets all its retries again.
  void forgive() noexcept { refusals_.clear(); }

 private:
  struct Entry {
    Message message{};  // Empty once it has had its outcome, if that came out of order.
    std::string_view control_id{};
    std::uint64_t end = 0;
    Awaits awaits = Awaits::write;
    bool refused = false;

    [[nodiscard]] bool is_unanswered() const noexcept {
      return message && !refused && awaits != Awaits::write;
    }
  };

  [[nodiscard]] std::size_t live_count() const noexcept { return entries_.size() - gaps_; }
  Entry* find(const hl7::Reply& reply) noexcept;
  void finish(const Message& message);
  void refuse(Entry& entry, hl7::AckCode code, std::string_view whole_reply);
  Message remove(Entry& entry);
  void close_gaps() noexcept;

  Output& output_;
  const Options& options_;
  Fifo<Entry> entries_;
  std::size_t unanswered_ = 0;
  std::size_t refused_ = 0;
  std::size_t gaps_ = 0;
  std::optional<Setback> setback_;
  std::unordered_map<MessageId, std::int64_t> refusals_;
};

}  // namespace segue::tcp
