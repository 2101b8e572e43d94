#include "io/history/indexer.hpp"

#include <algorithm>

#include "io/journal/scanner.hpp"

namespace segue::history {
namespace {

/// In one transaction. More would share more postings, and take more memory.
constexpr std::size_t rows_at_a_time = 16'384;

}  // namespace

Extents extents_of(journal::Folder& folder) {
  const std::vector<journal::Reach> reaches = journal::Listing::of(folder).reaches;
  if (reaches.empty()) return {};
  // Listed afterwards, so that every segment before the reach has its last size.
  Extents extents = journal::Listing::of(folder).segments;
  extents.erase(extents.upper_bound(reaches.back().segment), extents.end());
  extents[reaches.back().segment] = reaches.back().offset;
  return extents;
}

std::uint64_t bytes_after(const Progress& progress, const Extents& extents) noexcept {
  std::uint64_t bytes = 0;
  for (const auto& [segment, size] : extents) {
    if (segment > progress.segment) bytes += size;
    if (segment == progress.segment) bytes += size - std::min(size, progress.offset);
  }
  return bytes;
}

Indexer::Indexer(const std::filesystem::path& file, journal::Folder& folder)
    : folder_(folder), tables_(file, sqlite::Database::Access::write) {}

bool Indexer::fits(const Extents& extents) {
  if (progress_.segment == 0) return true;
  if (!extents.contains(progress_.segment)) return false;
  const std::string_view expected = journal::bytes_of(progress_.last);
  return journal::Reader(folder_, journal::block_bytes)
             .view(progress_.segment, progress_.last_offset, expected.size()) == expected;
}

std::vector<Era>::iterator Indexer::find_lost(const Extents& extents) {
  return std::ranges::find_if(eras_, [&](const Era& era) {
    return !extents.contains(era.segment) && era.segment < extents.rbegin()->first;
  });
}

bool Indexer::has_read_past_loss(const Extents& extents) {
  if (find_lost(extents) == eras_.end()) {
    last_at_loss_.reset();
    return false;
  }
  if (!last_at_loss_) last_at_loss_ = extents.rbegin()->first;
  return progress_.segment > *last_at_loss_;
}

bool Indexer::forget_one(const Extents& extents) {
  const auto gone = find_lost(extents);
  if (gone == eras_.end()) {
    last_at_loss_.reset();
    return false;
  }
  tables_.forget(gone->segment);
  eras_.erase(gone);
  return true;
}

bool Indexer::read_on(const Extents& extents) {
  auto extent = extents.lower_bound(progress_.segment);
  if (extent != extents.end() && extent->first == progress_.segment &&
      progress_.offset >= extent->second) {
    ++extent;
  }
  if (extent == extents.end()) return false;
  const auto [segment, size] = *extent;
  if (segment != progress_.segment) {
    progress_ = {segment};
    eras_.push_back({segment});
  }

  // Damage is for the engine to report. Whatever is intact is indexed.
  journal::Scanner scanner(folder_, segment, size, 0, progress_.offset);
  while (progress_.offset < size && tracer_.unstored() < rows_at_a_time) {
    const journal::Scanner::Batch* batch = scanner.next();
    if (batch != nullptr) tracer_.follow(batch->records);
    if (batch != nullptr && !batch->damage) {
      progress_.last_offset = progress_.offset;
      progress_.last = scanner.last_header();
    }
    progress_.offset = batch != nullptr ? scanner.end() : size;
  }
  tracer_.store(progress_);
  return true;
}

}  // namespace segue::history
