#include <segue/hl7.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "io/formats/beginning.hpp"
#include "io/formats/hl7/segments.hpp"

namespace segue::hl7 {
namespace {

std::string_view first_segment(std::string_view message) noexcept {
  message = io::from_content(message);
  std::string_view segment = take_segment(message);
  if (segment.starts_with("FHS")) segment = take_segment(message);
  if (segment.starts_with("BHS")) segment = take_segment(message);
  return segment;
}

/// The first fields of an MSH segment, found eight bytes at a time.
class Fields {
 public:
  // NOLINTNEXTLINE(*-member-init): only `count_` of the ends are read
  Fields(std::string_view segment, char separator) noexcept : segment_(segment) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    constexpr std::uint64_t low_bits = 0x7F * ones;
    std::size_t at = 0;
    for (std::uint64_t word = 0; at + sizeof word <= segment.size() && count_ < most;
         at += sizeof word) {
      std::memcpy(&word, &segment[at], sizeof word);
      word ^= ones * static_cast<unsigned char>(separator);
      std::uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
      for (; zeros != 0; zeros &= zeros - 1) {
        ends_[count_++] = at + (static_cast<std::size_t>(std::countr_zero(zeros)) / 8);
      }
    }
    for (; at < segment.size() && count_ < most; ++at) {
      if (segment[at] == separator) ends_[count_++] = at;
    }
    ends_[count_++] = segment.size();
  }

  /// From 2, as MSH-1 is the separator itself.
  std::string_view operator[](std::size_t number) const noexcept {
    if (number > count_) return {};
    return {segment_.begin() + ends_[number - 2] + 1, segment_.begin() + ends_[number - 1]};
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::size_t most = 18;

  std::string_view segment_;
  std::array<std::size_t, most + 8> ends_;
  std::size_t count_ = 0;
};

}  // namespace

std::optional<Header> read_header(std::string_view message) noexcept {
  std::optional<Header> found;  // Filled where it is returned, as it is large.
  const std::string_view rest = first_segment(message);
  if (rest.size() < 4 || !rest.starts_with("MSH") || !can_delimit(rest[3])) return found;
  const Fields fields(rest, rest[3]);
  const Header& header = found.emplace(Header{rest[3], fields[2], fields[3], fields[4], fields[5],
                                              fields[6], fields[9], fields[10], fields[11],
                                              fields[12], fields[15], fields[16], fields[18]});
  if (header.encoding.empty() || header.encoding.size() > most_encoding_characters ||
      !std::ranges::all_of(header.encoding, can_delimit) || header.control_id.empty()) {
    found.reset();
  }
  return found;
}

}  // namespace segue::hl7
