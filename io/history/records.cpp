#include "io/history/records.hpp"

#include <algorithm>

namespace segue::history {

journal::Fields listed_properties(const journal::RawRecord& record) {
  journal::Fields fields(record.payload);
  if (record.kind == journal::Kind::enqueued) {
    fields.take<journal::Entry>();
  } else if (record.kind == journal::Kind::passed) {
    fields.take<journal::Step>();
  } else {
    fields.take<journal::Version>();
  }
  return fields;
}

std::string_view Records::view(const journal::Place& place, std::size_t payload_bytes) {
  if (place.segment == 0) return {};
  try {
    return reader_.view(place.segment, place.offset, journal::record_header_bytes + payload_bytes);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    return {};
  }
}

std::optional<journal::RawRecord> Records::read(const journal::Place& place) {
  return journal::parse_record(view(place, place.size), place.segment, place.offset);
}

std::optional<std::string_view> Records::body(const journal::Place& place) {
  const std::optional<journal::RawRecord> record = read(place);
  return record ? std::optional(record->payload) : std::nullopt;
}

std::string_view Records::beginning(const journal::Place& body, std::size_t most) {
  const std::string_view bytes = view(body, std::min<std::size_t>(body.size, most));
  return bytes.substr(std::min(bytes.size(), journal::record_header_bytes));
}

std::optional<Properties> Records::properties(const journal::Place& place) {
  const std::optional<journal::RawRecord> record = read(place);
  if (!record) return std::nullopt;
  Properties found;
  listed_properties(*record).take_properties([&](std::string_view name, std::string_view value) {
    if (!is_internal(name)) found.emplace_back(name, value);
  });
  return found;
}

std::optional<Reason> Records::reason(const journal::Place& place) {
  const std::optional<journal::RawRecord> record = read(place);
  if (!record) return std::nullopt;
  journal::Fields fields = listed_properties(*record);
  fields.skip_properties();
  return fields.take_reason();
}

std::string_view assumed_charset_in(const Properties& properties) noexcept {
  for (const auto& [name, value] : properties) {
    if (name == BuiltInKeys::charset) return value;
  }
  return {};
}

}  // namespace segue::history
