#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <segue/filter.hpp>
#include <segue/message.hpp>

/// Between the bytes of a body and UTF-8. A character set has its name from iconv or from MSH-18,
/// and the empty name is UTF-8. Nothing is ever replaced or left out: an unknown set, or bytes or
/// characters that do not belong to it, throw `std::runtime_error`.
///
/// Any thread may call these.
namespace segue::charset {

[[nodiscard]] bool is_known(std::string_view charset);
[[nodiscard]] std::string decode(std::string_view bytes, std::string_view charset);
[[nodiscard]] std::string encode(std::string_view text, std::string_view charset);

/// The one that MSH-18, an XML declaration or a byte order mark names, or else `assumed`.
[[nodiscard]] std::string of_body(std::string_view body, std::string_view assumed = {});

/// Without any byte order mark.
[[nodiscard]] std::string text_of(const Message& message);

/// Writes it in the set that it names itself. Otherwise JSON and XML are written in UTF-8, and any
/// other text in the message's `assumed_charset`.
void set_text(Message& message, std::string_view text);

/// A filter that converts the body, and says so in MSH-18, the XML declaration or else
/// `assumed_charset`. `from` overrules what a message claims. Throws `std::invalid_argument`.
std::unique_ptr<Filter> convert(std::string to, std::string from = {});

}  // namespace segue::charset
