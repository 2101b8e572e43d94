#pragma once

#include <string>
#include <string_view>

#include <segue/hl7_document.hpp>

/// HL7's escape sequences.
namespace segue::hl7 {

/// Of UTF-8. A sequence that is read unchanged, such as `\.br\`, is written so too if the value
/// that is being replaced has it. Throws if the message declares no escape character, and one is
/// needed.
std::string escape(std::string_view text, const Delimiters& delimiters,
                   std::string_view replaced = {});

/// As `charset::encode`, but also throws if a character would turn into a delimiter.
std::string encode_safely(std::string_view text, std::string_view charset,
                          const Delimiters& delimiters);

/// `signs` is the same bytes after `charset::unmask`. What is no sequence stays as it is.
std::string unescape(std::string_view bytes, std::string_view signs, const Delimiters& delimiters);

/// The bytes that the inside of a sequence such as `\X0D\` stands for, or none if it is another.
std::string hex_bytes(std::string_view sequence);

}  // namespace segue::hl7
