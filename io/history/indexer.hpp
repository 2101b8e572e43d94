#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "io/history/tracer.hpp"

namespace segue::history {

/// The segments of a journal, each with how far it is known to be flushed. Empty if that cannot be
/// told at the moment.
using Extents = std::map<journal::Segment, std::uint64_t>;
Extents extents_of(journal::Folder& folder);

std::uint64_t bytes_after(const Progress& progress, const Extents& extents) noexcept;

/// Brings an index into line with its journal, a little at a time.
class Indexer {
 public:
  Indexer(const std::filesystem::path& file, journal::Folder& folder);

  /// False if the journal has been replaced, put back from a backup, or has dropped what the index
  /// was reading.
  [[nodiscard]] bool fits(const Extents& extents);

  /// Whether it has read whatever was carried forward from the segments that are gone. If those
  /// were forgotten sooner, such messages would lose their past.
  [[nodiscard]] bool has_read_past_loss(const Extents& extents);

  // Each returns whether it found anything to do.
  bool forget_one(const Extents& extents);
  bool read_on(const Extents& extents);

  [[nodiscard]] const Progress& progress() const noexcept { return progress_; }

 private:
  std::vector<Era>::iterator find_lost(const Extents& extents);

  journal::Folder& folder_;
  Tables tables_;
  Tracer tracer_{tables_, folder_};
  Progress progress_ = tables_.progress();
  std::vector<Era> eras_ = tables_.eras();
  std::optional<journal::Segment> last_at_loss_;
};

}  // namespace segue::history
