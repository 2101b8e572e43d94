#include "tools/cli/message_file.hpp"

#include <algorithm>

#include <segue/charset.hpp>
#include <segue/hl7.hpp>
#include <segue/message.hpp>
#include <segue/text.hpp>

#include "io/formats/charset/names.hpp"

namespace segue::cli {
namespace {

/// Removes and returns what comes before the first of `ends`.
std::string_view take_line(std::string_view& rest, std::string_view ends) {
  const std::string_view line = rest.substr(0, rest.find_first_of(ends));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

/// The segment that closes the envelope which `text` opens, if it opens one.
std::string_view trailer_of(std::string_view text) {
  if (text.starts_with("FHS")) return "FTS";
  return text.starts_with("BHS") ? "BTS" : "";
}

/// Without what may stand before a header: blanks, the end and start of a frame, and the byte order
/// mark of a file that was joined to another.
std::string_view from_header(std::string_view line) {
  return line.substr(
      std::min(line.find_first_not_of(" \t\r\n\x0B\x1C\x1A\xEF\xBB\xBF"), line.size()));
}

std::vector<std::string> cut_messages(std::string_view text) {
  std::vector<std::string> messages;
  std::string_view ends = "\r\n";
  std::string_view awaited_trailer;
  while (!from_header(text).empty()) {
    const std::string_view next = from_header(text);
    const bool begins_frame = text.substr(0, text.size() - next.size()).contains('\x0B');
    const bool is_header = next.starts_with("MSH") || !trailer_of(next).empty();
    if (messages.empty() || (is_header && (awaited_trailer.empty() || begins_frame))) {
      awaited_trailer = trailer_of(next);
      // The end of the header decides: after a CR alone, an LF in a field is data.
      const std::string_view after = next.substr(std::min(next.find_first_of("\r\n"), next.size()));
      ends = after.starts_with('\r') && !after.starts_with("\r\n") ? "\r" : "\r\n";
      messages.emplace_back();
    }
    if (next.starts_with(awaited_trailer)) awaited_trailer = "";
    text = next;
    std::string_view segment = take_line(text, ends);
    // What ends the file or the frame is not part of the last field.
    segment = segment.substr(0, segment.find_last_not_of("\n\x1C\x1A") + 1);
    (messages.back() += segment) += '\r';
  }
  return messages;
}

/// An editor that saves as Unicode does not change which character set a message is taken to be in.
std::string as_declared(const std::string& message, const TextFile& file,
                        std::string_view assumed) try {
  if (!file.is_unicode || (is_hl7(message) && charset::is_plain(message))) return message;
  return charset::encode(message, charset::of_body(message, assumed));
} catch (const std::runtime_error& error) {
  throw FileError(
      text::join("it is saved as Unicode, and cannot be put in the character set that it names: ",
                 error.what()));
}

std::vector<std::string> cut_messages(const TextFile& file, std::string_view assumed = {}) {
  std::vector<std::string> messages = cut_messages(file.bytes);
  for (std::string& message : messages) message = as_declared(message, file, assumed);
  return messages;
}

}  // namespace

void require_header(std::string_view message, const std::string& subject) {
  if (hl7::read_header(message)) return;
  throw FileError(subject + " does not begin with an MSH segment that has a control id (MSH-10)");
}

bool is_hl7(std::string_view text) {
  return from_header(text).starts_with("MSH") || !trailer_of(from_header(text)).empty();
}

std::vector<std::string> split_messages(const TextFile& file) {
  std::vector<std::string> messages = cut_messages(file);
  if (messages.empty()) throw FileError("it is empty");
  for (std::size_t index = 0; index < messages.size(); ++index) {
    require_header(messages[index], text::join("message ", index + 1));
  }
  return messages;
}

std::string read_body(const std::string& file, bool raw, Several several,
                      std::string_view assumed) {
  try {
    if (raw) return read_file(file, max_message_bytes);
    const TextFile read = read_marked_file(file, max_message_bytes);
    if (read.bytes.empty()) throw FileError("it is empty; if that is meant, add --raw");
    if (!is_hl7(read.bytes)) return as_declared(read.bytes, read, assumed);
    const std::vector<std::string> messages = cut_messages(read, assumed);
    if (several == Several::refuse) {
      if (messages.size() > 1) throw FileError(text::join("it has ", messages.size(), " messages"));
      require_header(messages.at(0), "it");
    }
    std::string content;
    for (const std::string& message : messages) content += message;
    return content;
  } catch (const FileError& error) {
    throw std::runtime_error(file + ": " + error.what());
  }
}

void print_message(std::ostream& out, std::string_view message) {
  while (!message.empty()) {
    const std::string_view line = take_line(message, "\r\n");
    if (!line.empty()) out << text::printable(line) << '\n';
  }
  out << '\n';
}

}  // namespace segue::cli
