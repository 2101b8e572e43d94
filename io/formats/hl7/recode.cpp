#include "io/formats/hl7/recode.hpp"

#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/escapes.hpp"
#include "io/formats/hl7/segments.hpp"

namespace segue::hl7 {
namespace {

/// A hexadecimal escape has bytes of the old set. Those beyond ASCII need no escape in the new.
std::string resolve_hex(std::string_view bytes, const Delimiters& delimiters,
                        const std::string& from) {
  const std::string signs =
      charset::unmask(bytes, charset::disguise_of(charset::standard_name(from)));
  const char mark = delimiters.escape;
  std::string text;
  std::size_t done = 0;
  for (std::size_t open = signs.find(mark); mark != '\r' && open != std::string::npos;) {
    std::string run;  // One character may take several sequences.
    std::size_t end = open;
    std::size_t close = signs.find(mark, open + 1);
    for (; close != std::string::npos && signs[end] == mark; close = signs.find(mark, end + 1)) {
      const std::string more = hex_bytes(bytes.substr(end + 1, close - end - 1));
      if (more.empty()) break;
      run += more;
      end = close + 1;
    }
    if (!charset::is_plain(run)) {
      text += charset::decode(bytes.substr(done, open - done), from);
      text += escape(charset::decode(run, from), delimiters);
      done = end;
    }
    // The inside of any other sequence is short. After a lone mark, the next may begin one.
    if (run.empty()) end = close == open + 2 ? close + 1 : open + 1;
    open = signs.find(mark, end);
  }
  return text + charset::decode(bytes.substr(done), from);
}

std::string recode_one(std::string_view message, const Recoding& recoding) {
  Document original(message, recoding.assumed);
  const std::string from(recoding.overruling.empty() ? original.charset() : recoding.overruling);
  const std::string text = resolve_hex(message, original.delimiters(), from);

  Document decoded(text);
  decoded.relabel(charset::utf8, recoding.to);
  std::string bytes = encode_safely(decoded.bytes(), recoding.to, original.delimiters());
  if (!format().recognises(bytes)) {
    throw std::runtime_error("HL7 cannot be sent in " + std::string(recoding.to) +
                             ", which does not contain ASCII");
  }
  return bytes;
}

}  // namespace

std::string recode(std::string_view body, const Recoding& recoding) {
  // An envelope goes with the message after it, and a trailer with the one before.
  Document whole(body);
  Recoding own = recoding;
  if (body.starts_with(io::byte_order_mark)) own.assumed = {};
  const char* begin = io::without_mark(body).begin();
  std::string converted;
  bool has_header = false;
  for (std::size_t line = 0; line < whole.segments(); ++line) {
    const std::string_view segment = whole.segment(line);
    if (!begins_with_header(segment)) continue;
    if (has_header) {
      converted += recode_one({std::exchange(begin, segment.begin()), segment.begin()}, own);
    }
    has_header = code_of(segment) == msh;
  }
  const std::string_view rest(begin, body.end());
  return converted + (has_header ? recode_one(rest, own)
                                 : charset::encode(charset::decode(rest, own.assumed), own.to));
}

}  // namespace segue::hl7
