// Any bytes are parsed or refused. The shortcut agrees with the long way, a written value reads
// back, and a document with changes agrees with one that is opened on its bytes.

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <segue/charset.hpp>
#include <segue/hl7_document.hpp>
#include <segue/hl7_filters.hpp>
#include <segue/text.hpp>

#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/acknowledgement.hpp"
#include "io/formats/hl7/recode.hpp"
#include "kernel/message/envelopes.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace segue::fuzz {
namespace {

constexpr std::array charsets{"", "8859/1", "BIG5", "SHIFT_JIS", "ISO-2022-JP", "GB18030"};

hl7::Path choose_path(Choices& choices) {
  constexpr std::array names{"MSH", "PID", "OBX", "BHS"};
  const auto index = [&choices] {
    const std::size_t number = choices.below(24);
    return number > 11 ? "" : number == 0 ? "[*]" : text::join('[', number, ']');
  };
  std::string path = names.at(choices.below(names.size()));
  path += index();
  const std::size_t depth = choices.below(4);
  if (depth > 0) (path += text::join('-', 1 + choices.below(20))) += index();
  for (std::size_t level = 1; level < depth; ++level) path += text::join('.', 1 + choices.below(5));
  return hl7::Path(path);
}

std::optional<std::string> try_get(hl7::Document& document, const hl7::Path& path) try {
  return std::string(document.get(path));
} catch (const std::runtime_error&) {
  return std::nullopt;
}

std::size_t try_count(hl7::Document& document, hl7::Path path) {
  path.component = path.subcomponent = 0;  // Or it would be decoded.
  return document.count(path);
}

void change(hl7::Document& document, Choices& choices) try {
  const hl7::Path path = choose_path(choices);
  const std::string value(choices.take(choices.below(12)));
  const bool had_escapes =
      try_get(document, path).value_or("\\").contains(document.delimiters().escape);
  std::ignore = try_count(document, path);
  switch (choices.below(5)) {
    case 0:
      return document.remove(path);
    case 1:
      return document.set(path, value, Form::raw);
    case 2:
      return void(document.add_segment("OBX" + value, path.field == 0 ? &path : nullptr));
    default:
      document.set(path, value);
  }
  const bool is_one = path.occurrence != hl7::Path::every && path.repetition != hl7::Path::every;
  if (is_one && path.field != 0 && path.segment != hl7::Path("MSH").segment &&
      charset::is_plain(value) && !had_escapes && charset::is_plain(document.bytes())) {
    require(try_get(document, path) == value, "a value reads back");
  }
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): refusing is allowed
}

struct Parts final : FilterContext {
  Message& split(std::string_view body) override {
    require(hl7::format().recognises(body), "each part is a message");
    return last = new_message(nullptr, body);
  }
  void drop() noexcept override {}
  void hold(std::string /*reason*/) override {}
  void fail(std::string /*cause*/) override {}

  Message last;
};

void try_whole(std::string_view body, const char* charset) {
  if (const std::optional<hl7::Header> header = hl7::read_header(body)) {
    hl7::AckWriter writer;
    require(writer.write(*header, hl7::AckCode::ae, 1, 0, "why").starts_with("MSH"),
            "an acknowledgement is written");
  }
  std::ignore = hl7::read_reply(body);
  try {
    Parts parts;
    Message message = new_message(nullptr, body);
    hl7::split()->apply(message, parts);
    std::ignore = hl7::recode(body, {.assumed = charset, .to = "UTF-8"});
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): refusing is allowed
  }
}

}  // namespace

void try_one(Choices choices) {
  // A file that is a message and nothing else is tried as it is.
  const std::string_view text = choices.take_text();
  const std::vector<char> exact(text.begin(), text.end());
  const std::string_view body(exact.data(), exact.size());
  const char* charset = charsets.at(choices.below(charsets.size()));
  try_whole(body, charset);

  hl7::Document document;
  try {
    document.open(body, charset);
  } catch (const std::runtime_error&) {
    return;
  }
  for (std::size_t changes = choices.below(6); changes > 0; --changes) change(document, choices);
  const std::string bytes = document.bytes();
  require(document.has_changed() || bytes == body, "reading changes nothing");
  hl7::Document reopened(bytes, charset);
  require(reopened.segments() == document.segments(), "changes make and lose no segment");
  for (int reads = 0; reads < 8; ++reads) {
    hl7::Path path = choose_path(choices);
    const std::optional<std::string> value = try_get(reopened, path);
    path.shortcut = 0;
    require(try_get(reopened, path) == value, "the shortcut gives the same value");
    require(try_get(document, path) == value, "changes read as they are saved");
    hl7::Document fresh(bytes, charset);
    require(try_count(document, path) == try_count(fresh, path), "changes count as they are saved");
  }
}

}  // namespace segue::fuzz
