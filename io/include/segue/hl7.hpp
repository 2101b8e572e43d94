#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// Any thread may call these.
namespace segue::hl7 {

/// MSA-1.
enum class AckCode : std::uint8_t { aa, ae, ar, ca, ce, cr };

std::string_view to_string(AckCode code) noexcept;

constexpr bool is_positive(AckCode code) noexcept {
  return code == AckCode::aa || code == AckCode::ca;
}

/// The parts of an MSH segment that acknowledging needs, as views of the message.
struct Header {
  char separator = '|';
  std::string_view encoding = "^~\\&";
  std::string_view sending_application{};
  std::string_view sending_facility{};
  std::string_view receiving_application{};
  std::string_view receiving_facility{};
  std::string_view type{};
  std::string_view control_id{};
  std::string_view processing_id = "P";
  std::string_view version = "2.5";
  std::string_view accept_ack{};
  std::string_view application_ack{};
  std::string_view character_set{};
};

/// The header of a message, or of the first message of a batch. To be usable it needs its
/// delimiters and a control id. A byte order mark and blank lines before it are passed over.
std::optional<Header> read_header(std::string_view message) noexcept;

}  // namespace segue::hl7
