#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <segue/journal.hpp>

#include "kernel/store/page.hpp"

/// The bytes of a journal, which docs/journal-format.md describes. The structs are stored as they
/// are.
namespace segue::journal {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::uint32_t format_version = 1;
inline constexpr std::array magic{'S', 'E', 'G', 'U', 'E', 'J', 'N', 'L'};
inline constexpr const char* folder_name = "journal";

/// Every batch begins a block, so that none shares a sector with one that is already safe.
inline constexpr std::size_t block_bytes = 4096;
constexpr std::uint64_t round_down(std::uint64_t bytes) noexcept { return bytes & -block_bytes; }
constexpr std::uint64_t round_up(std::uint64_t bytes) noexcept {
  return round_down(bytes + block_bytes - 1);
}

/// Numbered from 1.
using Segment = std::uint32_t;

inline constexpr Label most_labels = Label{1} << 21;

// A checksum shows only that bytes are as they were written. Nothing that they say may overflow a
// sum or a table, so a struct with `is_possible` is asked that whenever it is read.

constexpr bool is_time(std::int64_t ns) noexcept {
  constexpr std::int64_t far = std::int64_t{1} << 62;
  return ns > -far && ns < far;
}
constexpr bool is_count(std::uint64_t number) noexcept { return number < std::uint64_t{1} << 56; }

struct BatchHeader {
  std::array<char, 8> signature = magic;
  std::uint32_t checksum = 0;  ///< Of the rest of this header.
  std::uint32_t version = format_version;
  std::uint64_t salt = 0;  ///< The same throughout a segment, and unknown to senders.
  std::uint64_t number = 0;
  std::int64_t time_ns = 0;
  std::uint64_t bytes = 0;   ///< Of the records that follow.
  std::uint64_t digest = 0;  ///< Of their checksums.
};

enum class Kind : std::uint8_t {
  // What recovery reads.
  checkpoint = 1,
  name = 2,
  enqueued = 3,
  dequeued = 4,
  // What is read back on demand.
  body = 5,
  index = 6,
  // Each message's path.
  admitted = 7,
  derived = 8,
  changed = 9,
  passed = 10,
  finished = 11,
  // What recovery reads besides.
  standing = 12,
  sightings = 13,
};

/// A checksum of all the rest, the size of the payload, and a `Kind`.
inline constexpr std::size_t record_header_bytes = 9;

/// Where a record is.
struct Place {
  std::uint64_t offset = 0;
  Segment segment = 0;
  std::uint32_t size = 0;  ///< Of its payload.

  bool operator==(const Place&) const = default;
};

/// A message's place in a queue. Its properties follow, and any `Reason`.
struct Entry {
  static constexpr std::uint32_t shares_sends = 1;

  std::uint64_t position = 0;
  MessageId id = 0;
  MessageId origin_id = 0;
  std::int64_t arrival_ns = 0;
  std::int64_t time_ns = 0;
  std::int64_t last_send_ns = 0;
  Place body{};
  Label queue = 0;
  Label input = 0;
  std::uint32_t sends = 0;
  std::uint32_t flags = 0;

  [[nodiscard]] bool is_possible() const noexcept {
    return is_count(position) && is_time(arrival_ns) && is_time(time_ns) && is_time(last_send_ns) &&
           is_count(body.offset) && body.size <= max_message_bytes;
  }
};

struct Departure {
  std::uint64_t position = 0;
  std::uint32_t count = 0;
  Label queue = 0;

  [[nodiscard]] bool is_possible() const noexcept { return is_count(position); }
};

/// An entry, in the index of its segment.
struct Slot {
  MessageId id = 0;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t body_size = 0;
};

struct Step {
  MessageId id = 0;
  std::int64_t time_ns = 0;
  Label where = 0;
  std::uint32_t ending = 0;

  [[nodiscard]] bool is_possible() const noexcept {
    return is_time(time_ns) && ending <= static_cast<std::uint32_t>(Ending::batched);
  }
};

/// A step that makes or changes a message. Its properties follow.
struct Version {
  Step step{};
  MessageId parent_id = 0;
  Place body{};

  [[nodiscard]] bool is_possible() const noexcept {
    return step.is_possible() && is_count(body.offset) && body.size <= max_message_bytes;
  }
};

struct StoredStanding {
  MessageId blocker = 0;
  Label component = 0;
  std::uint32_t state = 0;  ///< A `State`.

  [[nodiscard]] bool is_possible() const noexcept {
    return state <= static_cast<std::uint32_t>(State::failed);
  }
};

/// The records that stand for all before them.
using Checkpoint = std::vector<std::pair<Kind, std::string>>;

/// The place goes in, so that the right bytes in the wrong place fail too.
std::uint32_t checksum(std::string_view bytes, Segment segment, std::uint64_t offset) noexcept;
std::uint32_t checksum(const BatchHeader& header, Segment segment, std::uint64_t offset) noexcept;

constexpr std::uint64_t digest(std::uint64_t so_far, std::uint32_t checksum) noexcept {
  return (so_far * 0x9E3779B97F4A7C15) + checksum;
}

struct RawRecord {
  Kind kind = Kind::checkpoint;
  Place place{};
  std::string_view payload{};
  std::uint32_t checksum = 0;
};

/// The record at the front of `bytes`, if an intact one is there.
std::optional<RawRecord> parse_record(std::string_view bytes, Segment segment,
                                      std::uint64_t offset) noexcept;

class Damaged : public std::runtime_error {
 public:
  explicit Damaged(const Damage& damage);
  [[nodiscard]] const Damage& damage() const noexcept { return damage_; }

 private:
  Damage damage_;
};

template <class T>
concept Plain = std::has_unique_object_representations_v<T> && !std::is_same_v<T, std::string_view>;

template <Plain T>
std::string_view bytes_of(const T& value) noexcept {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string_view bytes_of(std::string_view bytes) noexcept { return bytes; }

inline void put(std::string& out, const Plain auto& value) { out += bytes_of(value); }
inline void put_text(std::string& out, std::string_view text) {
  put(out, static_cast<std::uint32_t>(text.size()));
  out += text;
}

inline void require_possible(bool is_possible) {
  if (!is_possible) throw std::runtime_error("a record of the journal has an impossible value");
}

/// Takes values from the front of a payload.
class Fields {
 public:
  explicit Fields(std::string_view payload) noexcept : rest_(payload) {}

  [[nodiscard]] std::string_view rest() const noexcept { return rest_; }

  template <Plain T>
  T take() {
    T value;
    std::memcpy(static_cast<void*>(&value), take_bytes(sizeof value).begin(), sizeof value);
    if constexpr (requires { value.is_possible(); }) require_possible(value.is_possible());
    return value;
  }
  std::string_view take_text() { return take_bytes(take<std::uint32_t>()); }

  template <class Visit>
  void take_properties(Visit visit) {
    for (auto count = take<std::uint32_t>(); count > 0; --count) {
      const std::string_view name = take_text();
      visit(name, take_text());
    }
  }
  void skip_properties() {
    take_properties([](std::string_view /*name*/, std::string_view /*value*/) {});
  }

  /// What may follow the properties of an entry.
  std::optional<Reason> take_reason();

 private:
  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) throw std::runtime_error("a record of the journal is too short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  std::string_view rest_;
};

/// `message` may be an empty handle, which has none.
void put_properties(std::string& out, const Message& message);
void put_reason(std::string& out, const Reason& reason);

}  // namespace segue::journal
