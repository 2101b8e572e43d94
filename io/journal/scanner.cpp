#include "io/journal/scanner.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

namespace segue::journal {

Scanner::Scanner(Folder& folder, Segment segment, std::uint64_t size, std::uint64_t known_end,
                 std::uint64_t from)
    : reader_(folder), segment_(segment), size_(size), known_end_(known_end), offset_(from) {}

const Scanner::Batch* Scanner::next() {
  if (offset_ > 0 && is_blank_from(offset_)) {
    if (offset_ >= known_end_ || std::exchange(may_end_here_, true)) return nullptr;
    batch_ = {segment_, {}, reader_.damage(segment_, offset_, "the file ends too soon"), true};
    return &batch_;
  }

  std::uint64_t end = read_batch(Effort::stop_at_damage);
  if (batch_.damage) {
    const std::optional<std::uint64_t> later = find_header(end);
    if (!later && offset_ > 0 && offset_ >= known_end_ && !reader_.has_met_bad_blocks()) {
      torn_ = reader_.damage(segment_, offset_, "the last write was not finished");
      return nullptr;
    }
    reader_.rest();  // A running engine may have finished writing it meanwhile.
    end = read_batch(Effort::search_on);
    if (!header_at(offset_)) {
      end = later.value_or(std::max(round_up(size_), end));
      read_records(offset_ + sizeof(BatchHeader), std::min(end, size_), Effort::search_on);
    }
  }
  offset_ = end;
  const bool is_index = !batch_.records.empty() && batch_.records.back().kind == Kind::index;
  may_end_here_ = known_end_ == sealed && (is_index || batch_.damage);
  return &batch_;
}

/// Returns where the next could begin.
std::uint64_t Scanner::read_batch(Effort effort) {
  batch_.segment = segment_;
  batch_.records.clear();
  batch_.damage.reset();
  batch_.has_gap = size_ == 0;
  const std::optional<BatchHeader> header = header_at(offset_);
  if (!header) {
    blame(offset_, "the header of a batch is wrong or missing");
    return offset_ + block_bytes;
  }
  const std::uint64_t first = offset_ + sizeof *header;
  const std::uint64_t last = first + header->bytes;
  if (round_up(last) > size_) {
    blame(size_, "the file ends within a batch");
    batch_.has_gap = true;
  } else if (const std::string_view padding = reader_.view(segment_, last, round_up(last) - last);
             padding.find_first_not_of('\0') != std::string_view::npos) {
    blame(last + padding.find_first_not_of('\0'), "the padding of a batch is not zero");
  }
  if (read_records(first, std::min(last, size_), effort) != header->digest) {
    blame(offset_, "the records of a batch do not belong together");
  }
  if (offset_ > 0 && salt_ && header->number <= last_.number) {
    blame(offset_, "a batch is out of sequence");
  }
  if (!batch_.damage) last_ = *header;
  return round_up(last);
}

/// Returns their digest.
std::uint64_t Scanner::read_records(std::uint64_t from, std::uint64_t to, Effort effort) {
  const std::string_view bytes = reader_.view(segment_, from, to - std::min(from, to));
  const auto record_at = [&](std::size_t at) {
    return parse_record(bytes.substr(at), segment_, from + at);
  };
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < bytes.size();) {
    if (const std::optional<RawRecord> record = record_at(at)) {
      batch_.records.push_back(*record);
      sum = digest(sum, record->checksum);
      at += record_header_bytes + record->payload.size();
      continue;
    }
    blame(from + at, "a record fails its checksum");
    if (effort == Effort::stop_at_damage || bytes.size() - at < record_header_bytes) break;
    // If its size is still right, only this one record is lost.
    at += sizeof(std::uint32_t);
    const std::size_t after = at + record_header_bytes - sizeof(std::uint32_t) +
                              Fields(bytes.substr(at)).take<std::uint32_t>();
    if (after == bytes.size() || (after < bytes.size() && record_at(after))) {
      at = after;
      continue;
    }
    batch_.has_gap = true;
    while (at < bytes.size() && !record_at(at)) ++at;
  }
  return sum;
}

std::optional<BatchHeader> Scanner::header_at(std::uint64_t offset) {
  const std::string_view bytes = reader_.view(segment_, offset, sizeof(BatchHeader));
  if (bytes.size() < sizeof(BatchHeader)) return std::nullopt;
  const auto header = Fields(bytes).take<BatchHeader>();
  if (header.signature != magic || header.checksum != checksum(header, segment_, offset) ||
      salt_.value_or(header.salt) != header.salt || !is_count(header.bytes) ||
      !is_time(header.time_ns)) {
    return std::nullopt;
  }
  if (header.version != format_version) {
    throw std::runtime_error(text::join(reader_.damage(segment_, offset, "").file,
                                        " has format version ", header.version,
                                        ", and this Segue knows only ", format_version));
  }
  salt_ = header.salt;
  return header;
}

std::optional<std::uint64_t> Scanner::find_header(std::uint64_t from) {
  for (; from < size_; from += block_bytes) {
    if (header_at(from)) return from;
  }
  return std::nullopt;
}

bool Scanner::is_blank_from(std::uint64_t offset) {
  for (; offset < size_; offset += block_bytes) {
    const std::string_view block = reader_.view(segment_, offset, block_bytes);
    if (block.find_first_not_of('\0') != std::string_view::npos) return false;
  }
  return true;
}

void Scanner::blame(std::uint64_t offset, const char* cause) {
  if (!batch_.damage) batch_.damage = reader_.damage(segment_, offset, cause);
}

}  // namespace segue::journal
