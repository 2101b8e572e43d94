#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tools/files.hpp"

/// HL7 as people keep it in files and read it on a screen.
namespace segue::cli {

/// Throws a `FileError` about `subject` unless an acknowledgement could name the message.
void require_header(std::string_view message, const std::string& subject);

/// Whether a file is meant to be HL7, whatever its editor has put in front.
bool is_hl7(std::string_view text);

/// The messages of a file as they go on the wire: every segment ends in CR, and blank lines and
/// MLLP framing are left out. A batch stays whole. Throws `FileError`.
std::vector<std::string> split_messages(const TextFile& file);

/// What to do with a file that has more than one HL7 message.
enum class Several : std::uint8_t { refuse, join };

/// A file as one body. Unless `raw`, HL7 gets back the line ends that an editor has changed, and
/// text with a byte order mark gets back its character set, which is `assumed` unless it names one.
/// Throws `std::runtime_error`.
std::string read_body(const std::string& file, bool raw, Several several,
                      std::string_view assumed = {});

/// One segment a line, with control characters spelled out, and an empty line after.
void print_message(std::ostream& out, std::string_view message);

}  // namespace segue::cli
