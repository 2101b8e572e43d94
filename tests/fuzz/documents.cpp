// JSON, XML and CSV are parsed or refused, and stay well formed under any change.

#include <array>
#include <stdexcept>
#include <string>

#include <segue/json.hpp>
#include <segue/lookup.hpp>
#include <segue/problem.hpp>
#include <segue/xml.hpp>

#include "tests/fuzz/fuzzer.hpp"

namespace segue::fuzz {
namespace {

void try_table(std::string_view text) try {
  const LookupTable table("Table", text);
  require(!table.columns().empty(), "a table has a column");
} catch (const SetupError&) {  // NOLINT(bugprone-empty-catch): refusing is allowed
}

void change(Document& document, const FieldPath& path, Choices& choices) try {
  const std::size_t kind = choices.below(3);
  document.read(path, kind == 0 ? Form::raw : Form::text,
                [](std::string_view value) { std::ignore = std::string(value); });
  kind == 2 ? document.remove(path)
            : document.write(path, kind == 0 ? Form::raw : Form::text,
                             std::array{std::string(choices.take_text())});
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): refusing is allowed
}

}  // namespace

void try_one(Choices choices) {
  const std::string_view body = choices.take_text();
  const Format& format = json::format().recognises(body) ? json::format() : xml::format();
  if (!format.recognises(body)) return try_table(body);
  const std::unique_ptr<Document> document = format.make_document();
  std::string bytes;
  try {
    document->open(body, "");
    for (int changes = 0; changes < 4; ++changes) {
      std::string flaw;
      // Longer XPaths can take any time that their author likes.
      if (const auto path = format.compile(choices.take_text().substr(0, 24), flaw)) {
        change(*document, *path, choices);
      }
    }
    bytes = document->bytes();
  } catch (const std::runtime_error&) {
    return;
  }
  require(document->has_changed() || &format == &xml::format() || bytes == body,
          "JSON keeps its bytes");
  try {
    document->open(bytes, "");
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).contains("nest"), "what is saved can be opened");
  }
}

}  // namespace segue::fuzz
