#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include <segue/history.hpp>
#include <segue/problem.hpp>
#include <segue/queue.hpp>

#include "tools/access/rights.hpp"
#include "tools/notify/board.hpp"

/// How the engine's values are written in JSON.
namespace segue::admin {

using Json = nlohmann::ordered_json;

/// On one line. A byte that is not UTF-8 becomes U+FFFD.
std::string to_line(const Json& json);

/// As `2027-01-02T03:04:05.678901Z`.
std::string to_text(WallTime time);

/// From RFC 3339. Throws `std::invalid_argument`.
WallTime time_of(const std::string& written);

/// Ids are strings, since JavaScript's numbers cannot hold them. Zero is null.
Json id_to_json(MessageId id);

/// Throws `std::invalid_argument`.
MessageId id_of(const Json& value);

std::string_view to_text(ComponentKind kind) noexcept;
Json to_json(const access::Rights& rights);
Json to_json(const history::Headline& headline);
Json to_json(const notify::Notification& notification);

/// A list of lines.
Json to_json(const std::vector<Problem>& problems);

/// Each name with the list of its values.
Json properties_of(const Message& message);
Json properties_of(const history::Properties& properties);

/// Sets `body` and `encoding`. Bytes that are not UTF-8 are written as if they were Latin-1, which
/// loses nothing and keeps most HL7 readable.
void put_body(Json& object, std::string_view bytes);

/// The same with the encoding `text`, if the body can be decoded by its character set.
void put_text(Json& object, std::string_view bytes, std::string_view assumed_charset);

/// Throws `std::invalid_argument`.
std::string body_of(const Json& object);

}  // namespace segue::admin
