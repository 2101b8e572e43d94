#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <segue/hl7.hpp>
#include <segue/message.hpp>

namespace segue::hl7 {

/// The acknowledgements that a message which is taken in calls for.
struct Expected {
  bool accept = false;       ///< A CA.
  bool application = false;  ///< An AA.
};

/// Exactly one: the accept acknowledgement if MSH-15 asks for it.
Expected one_acknowledgement(const Header& header) noexcept;

/// What MSH-15 and MSH-16 say. With both empty, that is the one AA of original mode.
Expected strict_acknowledgements(const Header& header) noexcept;

/// Whether MSH-16 asks for an answer in any case at all.
bool may_get_application_answer(const Header& header) noexcept;

/// The reason for refusing what cannot be acknowledged.
inline constexpr std::string_view no_header = "No MSH segment with a control id";

/// To the second, in UTC.
std::string timestamp(std::chrono::sys_time<std::chrono::nanoseconds> time);

/// Writes acknowledgements into memory that it reuses.
class AckWriter {
 public:
  /// The view lasts until the next call. `reason` must be escaped.
  std::string_view write(const Header& header, AckCode code, MessageId id, std::int64_t wall_ns,
                         std::string_view reason = {});

 private:
  std::string_view cached_timestamp(std::int64_t wall_ns);

  std::string text_;
  std::string timestamp_;
  std::int64_t timestamp_second_ = -1;
};

struct Reply {
  AckCode code = AckCode::aa;
  std::string_view control_id;  ///< Of the message that it answers.
};

/// Needs only the MSA segment, since many receivers are careless with the header of a reply.
std::optional<Reply> read_reply(std::string_view message) noexcept;

}  // namespace segue::hl7
