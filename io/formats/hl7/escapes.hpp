#pragma once

#include <string>
#include <string_view>

#include <segue/hl7_document.hpp>

/// HL7's escape sequences. Those that only format text, such as `\.br\`, pass both ways unchanged.
namespace segue::hl7 {

/// Of UTF-8. Throws if it needs an escape character, and the message declares none.
std::string escape(std::string_view text, const Delimiters& delimiters);

/// `signs` is the same bytes after `charset::unmask`. What is no sequence stays as it is.
std::string unescape(std::string_view bytes, std::string_view signs, const Delimiters& delimiters);

/// The bytes that the inside of a sequence such as `\X0D\` stands for, or none if it is another.
std::string hex_bytes(std::string_view sequence);

}  // namespace segue::hl7
