#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/journal/format.hpp"
#include "io/journal/reader.hpp"

namespace segue::journal {

/// Reads one segment, batch by batch.
///
/// A batch is written only once the one before is flushed. So a bad one is damage if a later one
/// has begun, if the segment is known to go further, or if the disk cannot read it. Otherwise it is
/// torn, and was never acknowledged.
class Scanner {
 public:
  static constexpr std::uint64_t sealed = ~std::uint64_t{0};

  struct Batch {
    Segment segment = 0;
    std::vector<RawRecord> records{};  ///< Those that are intact. They last until the next batch.
    std::optional<Damage> damage{};
    bool has_gap = false;  ///< Whether more than single records are unreadable.
  };

  /// `known_end` is how far its batches must go, or `sealed`. One must begin at `from`.
  Scanner(Folder& folder, Segment segment, std::uint64_t size, std::uint64_t known_end,
          std::uint64_t from = 0);

  /// Null at the end. Throws if the segment is of a later format.
  const Batch* next();

  // So far:
  [[nodiscard]] std::uint64_t end() const noexcept { return offset_; }
  [[nodiscard]] const BatchHeader& last_header() const noexcept { return last_; }
  [[nodiscard]] const std::optional<Damage>& torn() const noexcept { return torn_; }

 private:
  std::optional<BatchHeader> header_at(std::uint64_t offset);
  std::optional<std::uint64_t> find_header(std::uint64_t from);
  bool is_blank_from(std::uint64_t offset);
  enum class Effort : std::uint8_t { stop_at_damage, search_on };
  std::uint64_t read_batch(Effort effort);
  std::uint64_t read_records(std::uint64_t from, std::uint64_t to, Effort effort);
  void blame(std::uint64_t offset, const char* cause);

  Reader reader_;
  const Segment segment_;
  const std::uint64_t size_;
  const std::uint64_t known_end_;
  std::uint64_t offset_;
  std::optional<std::uint64_t> salt_;
  BatchHeader last_;
  Batch batch_;
  std::optional<Damage> torn_;
  bool may_end_here_ = false;
};

}  // namespace segue::journal
