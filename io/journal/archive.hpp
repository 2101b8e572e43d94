#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "io/journal/catalog.hpp"
#include "io/journal/log.hpp"

namespace segue::journal {

/// The state that a journal's files come to.
struct Recovery {
  Catalog catalog{};
  Log::Tail tail{};
  std::optional<Damage> torn{};
  bool has_news = false;  ///< Whether the last segment tells of any message.
};

/// Replays the last segment, whose checkpoint stands for all before it. Throws `Damaged`.
Recovery recover(Folder& folder);

/// Queues of entries on disk: the log, and the catalog that follows it.
class Archive {
 public:
  /// An entry as it was read. `rest` is its properties and reason, and lasts as the log's views do.
  struct Reading {
    Entry entry;
    std::string_view rest;
  };

  Archive(Folder& folder, Recovery recovery, std::int64_t now_ns);

  [[nodiscard]] Log& log() noexcept { return log_; }
  [[nodiscard]] const Log& log() const noexcept { return log_; }
  [[nodiscard]] const Catalog& catalog() const noexcept { return catalog_; }

  Label label(std::string_view name);
  Place write_body(std::string_view body) { return log_.add(Kind::body, body); }
  void write_step(Kind kind, const Step& step, std::string_view properties = {});
  void write_version(Kind kind, const Version& version, std::string_view properties);
  void write(Label component, const Standing& standing);
  void write(Label filter, const Sighting& sighting);

  /// Adds or replaces an entry.
  void enqueue(const Entry& entry, std::string_view rest);

  /// Takes effect with `settle`, so that neighbours share a record.
  void dequeue(Label queue, std::uint64_t position);
  void settle();

  // These throw `Damaged`, and require that the entry exists.

  Slot slot(Label queue, std::uint64_t position);
  Reading read(Label queue, std::uint64_t position);
  std::string_view read_body(const Entry& entry);

  /// Writes an entry and its body anew, so that it needs no older segment. Returns it as it now is.
  Entry carry_forward(const Reading& old);

  /// Visits the queue and position of each entry that may need a segment.
  template <class Visit>
  void for_each_needing(Segment segment, Visit visit) {
    for (Label label = 1; label < catalog_.next_label(); ++label) {
      std::vector<Departure> found;  // The visits may change the runs.
      for (const auto& [first, run] : catalog_.queue(label).runs) {
        if (run.needs(segment)) {
          found.push_back({first, static_cast<std::uint32_t>(run.count), label});
        }
      }
      for (const auto [first, count, queue] : found) {
        for (std::uint64_t position = first; position < first + count; ++position) {
          visit(queue, position);
        }
      }
    }
  }

  /// Seals the last segment and begins another. Returns false if there was no room.
  [[nodiscard]] bool roll(std::int64_t now_ns);

  /// Since when the last segment has told of any message, if it does.
  [[nodiscard]] std::optional<std::int64_t> news_since_ns() const noexcept {
    return news_since_ns_;
  }

  /// What the last segment has gained since its checkpoints.
  [[nodiscard]] std::uint64_t growth() const noexcept {
    return log_.pending().offset() - grown_from_;
  }

  /// Zero for a segment that an earlier run began.
  [[nodiscard]] std::uint64_t checkpoint_bytes() const noexcept { return grown_from_; }

 private:
  Catalog catalog_;
  Log log_;
  Departure departure_;
  std::optional<std::int64_t> news_since_ns_;
  std::uint64_t grown_from_ = 0;
  std::uint64_t indexed_to_ = 0;  // Where the batch with the last index ends.
};

}  // namespace segue::journal
