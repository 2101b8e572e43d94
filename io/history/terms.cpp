#include "io/history/terms.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include <segue/hl7_document.hpp>
#include <segue/text.hpp>

namespace segue::history {
namespace {

enum class Sort : std::uint8_t { locker, point, route, state, value, name };

Term hash_folded(std::string_view words, Term seed) {
  thread_local std::string folded;
  folded = text::trim(words);
  for (char& letter : folded) letter = text::lower(letter);
  return XXH3_64bits_withSeed(folded.data(), folded.size(), seed);
}

Term hash_folded(std::string_view words, Sort sort) {
  return hash_folded(words, static_cast<Term>(sort));
}

/// A field that cannot be read is passed over, as it says nothing against the others.
template <class Visit>
void read_leniently(hl7::Document& document, const hl7::Path& path, Visit visit) {
  try {
    document.read(path, Form::text, visit);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// Null unless it is HL7.
hl7::Document* open_hl7(std::string_view body, std::string_view assumed_charset) {
  thread_local hl7::Document document;
  if (!hl7::format().recognises(body)) return nullptr;
  try {
    document.open(body, assumed_charset);
    return &document;
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

}  // namespace

Term term::locker(std::string_view name) { return hash_folded(name, Sort::locker); }
Term term::value(std::string_view value) { return hash_folded(value, Sort::value); }
Term term::state(Event state) { return static_cast<Term>(state); }

Term term::component(ComponentKind kind, std::string_view name) {
  return hash_folded(name, kind == ComponentKind::route ? Sort::route : Sort::point);
}

Term term::property(std::string_view name, std::string_view value) {
  return hash_folded(value, hash_folded(name, Sort::name));
}

Terms terms_of_body(std::string_view body, std::string_view assumed_charset) {
  static const std::array paths{hl7::Path("MSH[*]-10"), hl7::Path("PID[*]-3[*].1"),
                                hl7::Path("PID[*]-5[*].1")};
  Terms terms;
  hl7::Document* document = open_hl7(body, assumed_charset);
  if (document == nullptr) return terms;
  for (const hl7::Path& path : paths) {
    read_leniently(*document, path, [&terms](std::string_view value) {
      if (!value.empty()) terms.push_back(term::value(value));
    });
  }
  return terms;
}

Headline headline_of(std::string_view body, std::string_view assumed_charset) {
  constexpr std::size_t longest = 200;
  hl7::Document* document = open_hl7(body, assumed_charset);
  if (document == nullptr) return {};
  const auto join = [document](std::initializer_list<const char*> paths, const char* joint) {
    std::string joined;
    for (const char* path : paths) {
      read_leniently(*document, hl7::Path(path), [&](std::string_view value) {
        if (!value.empty()) joined.append(joined.empty() ? "" : joint).append(value, 0, longest);
      });
    }
    return joined;
  };
  return {join({"MSH-9.1", "MSH-9.2"}, "^"), join({"MSH-10"}, ""), join({"PID-3.1"}, ""),
          join({"PID-5.1", "PID-5.2"}, ", ")};
}

}  // namespace segue::history
