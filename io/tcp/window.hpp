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
#include "kernel/routing/backoff.hpp"
#include "kernel/routing/output.hpp"
#include "kernel/runtime/fifo.hpp"

namespace segue::tcp {

/// The messages that an output has sent and is not yet done with. It knows nothing of sockets: it
/// is told what was written and what was answered, and tells the output what became of each.
class Window {
 public:
  /// The answers that a message may get, and which of them settles it.
  struct Awaits {
    enum class Answer : std::uint8_t {
      none,         ///< It is delivered once written.
      first,        ///< An AA or a CA.
      application,  ///< An AA; a CA before it is not the end.
    };
    Answer answer = Answer::none;
    bool asks_for_accept = false;
    bool may_be_answered_twice = false;
  };

  enum class Effect : std::uint8_t { stray, noted, settled, settled_oldest };

  Window(Output& output, const Options& options) noexcept : output_(output), options_(options) {}

  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] bool has_room() const noexcept {
    return unanswered_ < options_.window && gaps_ < most_gaps && !setback_;
  }
  [[nodiscard]] bool awaits_answer() const noexcept { return unanswered_ > 0; }

  /// `end` is the position in the stream at which its frame ends.
  void add(Message&& message, Awaits awaits, std::string_view control_id, std::uint64_t end) {
    if (awaits.answer != Awaits::Answer::none) ++unanswered_;
    entries_.push(
        {.message = std::move(message), .control_id = control_id, .end = end, .awaits = awaits});
  }

  /// The stream is written up to `position`. Returns whether that delivered anything.
  bool on_written(std::uint64_t position);

  /// Whether an answer to an earlier message could still come and be taken for this one's.
  [[nodiscard]] bool could_confuse(std::string_view control_id, Awaits awaits) noexcept {
    return !owed_.empty() && !awaits.asks_for_accept && find_owed(control_id) != nullptr;
  }

  /// No answer crosses from one connection to the next.
  void on_new_connection() noexcept { owed_ = {}; }

  Effect on_reply(const hl7::Reply& reply, std::string_view whole_reply);

  /// In out-in mode, the one message in the window.
  Message take_request() {
    --unanswered_;
    return entries_.pop().message;
  }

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
  /// Messages settled behind one that is not. Each is passed over for every answer.
  static constexpr std::size_t most_gaps = 1024;
  static constexpr std::size_t most_owed = 256;

  struct Entry {
    Message message{};  // Empty once it has had its outcome, if that came out of order.
    std::string_view control_id{};
    std::uint64_t end = 0;
    Awaits awaits{};
    bool refused = false;

    [[nodiscard]] bool is_unanswered() const noexcept {
      return message && !refused && awaits.answer != Awaits::Answer::none;
    }
  };

  [[nodiscard]] std::size_t live_count() const noexcept { return entries_.size() - gaps_; }
  std::size_t* find_owed(std::string_view control_id) noexcept;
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

  // Hashes of the control ids that a CA has settled and an application answer may follow; zero once
  // it has. Ids repeat, so that answer must not settle a later message.
  Fifo<std::size_t> owed_;
};

}  // namespace segue::tcp
