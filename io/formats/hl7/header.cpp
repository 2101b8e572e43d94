#include <segue/hl7.hpp>

#include <algorithm>

#include "io/formats/hl7/segments.hpp"

namespace segue::hl7 {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Component, repetition, escape, subcomponent, and from version 2.7 truncation.
constexpr std::size_t most_encoding_characters = 5;

constexpr bool can_delimit(char byte) noexcept {
  const bool is_letter = (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
  return byte > ' ' && byte < '\x7F' && !is_letter && (byte < '0' || byte > '9');
}

std::string_view first_segment(std::string_view message) noexcept {
  if (message.starts_with(byte_order_mark)) message.remove_prefix(byte_order_mark.size());
  message.remove_prefix(std::min(message.find_first_not_of(" \t\r\n"), message.size()));
  std::string_view segment = take_segment(message);
  if (segment.starts_with("FHS")) segment = take_segment(message);
  if (segment.starts_with("BHS")) segment = take_segment(message);
  return segment;
}

}  // namespace

std::optional<Header> read_header(std::string_view message) noexcept {
  std::string_view rest = first_segment(message);
  if (rest.size() < 4 || !rest.starts_with("MSH") || !can_delimit(rest[3])) return std::nullopt;
  Header header{.separator = rest[3]};
  rest.remove_prefix(4);

  std::string_view unused;
  for (std::string_view* field :
       {&header.encoding, &header.sending_application, &header.sending_facility,
        &header.receiving_application, &header.receiving_facility, &unused, &unused, &header.type,
        &header.control_id, &header.processing_id, &header.version, &unused, &unused,
        &header.accept_ack, &header.application_ack, &unused, &header.character_set}) {
    *field = take_field(rest, header.separator);
  }
  const bool usable =
      !header.encoding.empty() && header.encoding.size() <= most_encoding_characters &&
      std::ranges::all_of(header.encoding, can_delimit) && !header.control_id.empty();
  return usable ? std::optional(header) : std::nullopt;
}

}  // namespace segue::hl7
