#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <segue/status.hpp>

#include "kernel/runtime/fifo.hpp"
#include "kernel/runtime/tuning.hpp"
#include "kernel/store/store.hpp"

namespace segue {

class Backlog;
class Worker;

/// Something that must not acknowledge until its messages are safe.
class FlushWaiter {
 public:
  /// Tokens come in the order in which they were given.
  virtual void on_flushed(std::uint64_t /*token*/) {}

 protected:
  ~FlushWaiter() = default;

 private:
  friend class Recorder;
  std::size_t tokens_ = 0;
};

/// One worker's side of the store. It notes what happens to messages, and submits each poll's notes
/// as a page for each track. Between polls every message is in some queue, so any run of whole
/// pages from the start is a state that the engine could have been in.
class Recorder {
 public:
  /// While it lasts, what would be noted on the main track goes on another.
  class Diversion {
   public:
    Diversion(Recorder* recorder, Track track) noexcept : recorder_(recorder) {
      if (recorder != nullptr) before_ = std::exchange(recorder->usual_, track);
    }
    Diversion(const Diversion&) = delete;
    Diversion& operator=(const Diversion&) = delete;
    ~Diversion() {
      if (recorder_ != nullptr) recorder_->usual_ = before_;
    }

   private:
    Recorder* recorder_;
    Track before_ = Track::main;
  };

  Recorder(Worker& worker, Store& store);

  void admitted(Label input, const Batch& messages);
  void derived(const Message& child, const Envelope& parent);
  void changed(Label filter, const Message& message, bool has_new_body);
  void queued(Label queue, const Batch& messages);
  void queued(Label queue, const Message& message);
  void parked(Track track, Batch&& messages);
  void set_aside(Label queue, const Message& message, Reason reason);
  void finished(Label where, MessageId id, Ending ending);
  void withdrawn(Label queue, const QueuedMessage& copy);
  void edited(Label queue, const QueuedMessage& changed);
  void stands(Label component, Standing standing);
  void sighted(Label filter, const Sighting& sighting);

  void ask(Track track, Request& request);
  void recall(Request& request) { sheet(Track::exit).recalled.push_back(&request); }

  /// Has the backlog tended at the end of this poll.
  void remember(Backlog& backlog) { untended_.push_back(&backlog); }

  /// Tells the waiter once all that has been admitted so far is safe.
  void await_flush(FlushWaiter& waiter, std::uint64_t token);
  void forget(FlushWaiter& waiter) noexcept;

  /// For an event whose hearer may look in the store for what it tells of.
  void report_once_submitted(Event event) { events_.push_back(std::move(event)); }

  [[nodiscard]] const Store& store() const noexcept { return store_; }
  [[nodiscard]] bool has_room() const noexcept { return unflushed_bytes_ < store_.allowance(); }

  /// How long routes should wait before they note any more, if they should.
  [[nodiscard]] std::optional<std::chrono::nanoseconds> respite() const noexcept {
    if (unflushed_bytes_ > tuning::congestion_bytes) return tuning::overdraft_retry;
    const Sheet* page = of(Track::main).open;
    if (page != nullptr && page->bytes > tuning::page_bytes) return std::chrono::nanoseconds(0);
    return std::nullopt;
  }

  /// A mark for all that has been noted on a track so far.
  [[nodiscard]] std::uint64_t mark(Track track) const noexcept {
    return of(track).flushed + of(track).sheets.size();
  }
  [[nodiscard]] bool has_flushed(Track track, std::uint64_t mark) const noexcept {
    return of(track).flushed >= mark;
  }
  [[nodiscard]] bool has_flushed_all() const noexcept {
    return of(Track::main).sheets.empty() && of(Track::exit).sheets.empty();
  }

  /// Begins a poll: takes in what the store has returned. Returns how much that was.
  std::size_t collect();

  /// Ends a poll. It must come before messages are published to another worker, so that the
  /// store hears of each message's steps in order.
  std::size_t commit();

 private:
  struct Sheet : Page {
    std::size_t bytes = 0;  // Of memory.
    std::vector<std::pair<FlushWaiter*, std::uint64_t>> waiters;
  };

  struct Sheaf {
    Fifo<std::unique_ptr<Sheet>> sheets;  // Not yet flushed.
    Sheet* open = nullptr;
    std::uint64_t flushed = 0;
  };

  [[nodiscard]] Sheaf& of(Track track) noexcept { return sheaves_[std::to_underlying(track)]; }
  [[nodiscard]] const Sheaf& of(Track track) const noexcept {
    return sheaves_[std::to_underlying(track)];
  }
  Sheet& sheet(Track track) {
    if (of(track).open == nullptr) [[unlikely]] {
      begin_sheet(track);
    }
    return *of(track).open;
  }
  void begin_sheet(Track track);
  Note& note(Track track, Note::Kind kind, Label label, MessageId id, std::uint64_t detail = 0);
  void attach(Note& note, const Envelope& envelope, std::size_t new_body_bytes);
  Note& note_queued(Label queue, const Envelope& envelope);
  void weigh(Sheet& page, std::size_t bytes) noexcept;
  void recycle(Track track);

  Returns returns_;
  Worker& worker_;
  Store& store_;
  Track usual_ = Track::main;
  std::array<Sheaf, 2> sheaves_;
  std::vector<std::unique_ptr<Sheet>> spare_;
  std::size_t unflushed_bytes_ = 0;
  std::vector<Backlog*> untended_;
  std::vector<Event> events_;
};

}  // namespace segue
