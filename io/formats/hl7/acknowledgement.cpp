#include "io/formats/hl7/acknowledgement.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <ctime>
#include <initializer_list>

#include <segue/text.hpp>

#include "io/formats/hl7/segments.hpp"

namespace segue::hl7 {
namespace {

constexpr std::array<std::string_view, 6> code_names{"AA", "AE", "AR", "CA", "CE", "CR"};

/// More than an acknowledgement has besides what it echoes.
constexpr std::size_t fixed_bytes = 256;

/// Most fields are too short to be worth a call. Two moves that overlap cover any length between.
[[gnu::always_inline]] inline char* copy_field(std::string_view field, char* out) noexcept {
  const std::size_t size = field.size();
  const auto copy_ends = [&](std::size_t each) {
    std::memcpy(out, field.begin(), each);
    std::memcpy(out + size - each, field.end() - each, each);
  };
  if (size > 16) {
    field.copy(out, size);
  } else if (size >= 8) {
    copy_ends(8);
  } else if (size >= 4) {
    copy_ends(4);
  } else if (size >= 2) {
    copy_ends(2);
  } else if (size == 1) {
    copy_ends(1);
  }
  return out + size;
}

bool says(std::string_view field, std::string_view code) noexcept {
  return !field.empty() && text::equal_but_for_case(text::trim(field), code);
}

bool asks_on_success(std::string_view field) noexcept {
  return says(field, "AL") || says(field, "SU");
}

bool is_condition(std::string_view field) noexcept {
  return asks_on_success(field) || says(field, "NE") || says(field, "ER");
}

}  // namespace

std::string_view to_string(AckCode code) noexcept {
  return code_names[static_cast<std::size_t>(code)];
}

Expected one_acknowledgement(const Header& header) noexcept {
  const bool accept = asks_on_success(header.accept_ack);
  return {.accept = accept, .application = !accept};
}

Expected strict_acknowledgements(const Header& header) noexcept {
  if (!is_condition(header.accept_ack) && !is_condition(header.application_ack)) {
    std::string_view type = header.type;  // Acknowledging an acknowledgement would never end.
    return {.application = take_field(type, header.encoding[0]) != "ACK"};
  }
  return {.accept = asks_on_success(header.accept_ack),
          .application = asks_on_success(header.application_ack)};
}

bool may_get_application_answer(const Header& header) noexcept {
  return asks_on_success(header.application_ack) || says(header.application_ack, "ER");
}

std::string_view AckWriter::write(const Header& header, AckCode code, MessageId id,
                                  std::int64_t wall_ns, std::string_view reason) {
  // Each field is echoed once at most, and the reason given twice.
  std::size_t most = fixed_bytes + (2 * reason.size());
  for (const std::string_view echoed :
       {header.sending_application, header.sending_facility, header.receiving_application,
        header.receiving_facility, header.type, header.control_id, header.processing_id,
        header.version, header.character_set}) {
    most += echoed.size();
  }
  if (text_.size() < most) text_.resize(most);
  char* end = text_.data();
  const auto add = [&end](char separator, std::initializer_list<std::string_view> parts) {
    char* next = end;
    for (const std::string_view part : parts) {
      *next++ = separator;
      next = copy_field(part, next);
    }
    end = next;
  };
  const char field = header.separator;
  const char component = header.encoding[0];
  const bool is_recent = header.version >= "2.5";

  std::array<char, 20> digits{};
  const std::string_view own_id(digits.data(), std::to_chars(digits.begin(), digits.end(), id).ptr);
  std::string_view type = header.type;
  take_field(type, component);
  const std::string_view trigger = take_field(type, component);

  add('M', {"SH"});
  add(field,
      {header.encoding, header.receiving_application, header.receiving_facility,
       header.sending_application, header.sending_facility, cached_timestamp(wall_ns), "", "ACK"});
  if (is_recent) {
    add(component, {trigger, "ACK"});
  } else if (!trigger.empty()) {
    add(component, {trigger});
  }
  add(field, {own_id, header.processing_id, header.version});
  if (!header.character_set.empty()) add(field, {"", "", "", "", "", header.character_set});

  add('\r', {"MSA"});
  add(field, {to_string(code), header.control_id});
  if (!reason.empty()) add(field, {reason});
  if (!reason.empty() && is_recent && !is_positive(code)) {
    add('\r', {"ERR"});
    add(field, {"", "", "207"});  // The table's catch-all, "application internal error".
    add(component, {reason, "HL70357"});
    add(field, {"E"});
  }
  add('\r', {""});
  return {text_.data(), end};
}

std::string timestamp(std::chrono::sys_time<std::chrono::nanoseconds> time) {
  const std::time_t second = time.time_since_epoch().count() / std::nano::den;
  std::tm utc{};
  std::string text(sizeof "YYYYMMDDHHMMSS+0000", '\0');
  text.resize(
      std::strftime(text.data(), text.size(), "%Y%m%d%H%M%S+0000", gmtime_r(&second, &utc)));
  return text;
}

std::string_view AckWriter::cached_timestamp(std::int64_t wall_ns) {
  if (const std::int64_t second = wall_ns / std::nano::den; second != timestamp_second_) {
    timestamp_second_ = second;
    timestamp_ = timestamp(std::chrono::sys_time(std::chrono::nanoseconds(wall_ns)));
  }
  return timestamp_;
}

std::optional<Reply> read_reply(std::string_view message) noexcept {
  while (!message.empty()) {
    std::string_view segment = take_segment(message);
    if (segment.size() < 4 || !segment.starts_with("MSA")) continue;
    const char separator = segment[3];
    segment.remove_prefix(4);
    const std::string_view said = take_field(segment, separator);
    const auto* name = std::ranges::find_if(
        code_names, [said](std::string_view code) { return says(said, code); });
    if (name == code_names.end()) break;
    return Reply{.code = static_cast<AckCode>(name - code_names.begin()),
                 .control_id = take_field(segment, separator)};
  }
  return std::nullopt;
}

}  // namespace segue::hl7
