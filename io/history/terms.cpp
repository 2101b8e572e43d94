#include "io/history/terms.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include <segue/hl7_document.hpp>
#include <segue/text.hpp>

#include "kernel/routing/names.hpp"

namespace segue::history {
namespace {

enum class Sort : std::uint8_t { locker, point, route, state, value, name };

Term hash_folded(std::string_view words, Term seed) {
  thread_local std::string folded;
  fold(text::trim(words), folded);
  return XXH3_64bits_withSeed(folded.data(), folded.size(), seed);
}

Term hash_folded(std::string_view words, Sort sort) {
  return hash_folded(words, static_cast<Term>(sort));
}

/// As the engine compares them. Two lockers can differ in the case of a letter beyond ASCII.
Term hash_name(std::string_view name, Sort sort) {
  const std::string folded = names::folded(name);
  return XXH3_64bits_withSeed(folded.data(), folded.size(), static_cast<Term>(sort));
}

/// Reads what it can of an HL7 body, and nothing of any other.
class LenientReader {
 public:
  LenientReader(std::string_view body, std::string_view assumed_charset)
      : body_(body), is_open_(hl7::format().recognises(body) && open(assumed_charset)) {}

  template <class Visit>
  void read(const hl7::Path& path, Visit visit) {
    const auto attempt = [&] { document().read(path, Form::text, visit); };
    if (!is_open_ || succeeds(attempt)) return;
    is_open_ = open(likeliest_charset);
    if (is_open_) succeeds(attempt);
  }

 private:
  static hl7::Document& document() {
    thread_local hl7::Document reused;
    return reused;
  }

  static bool succeeds(const auto& action) try {
    action();
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }

  [[nodiscard]] bool open(std::string_view charset) const {
    return succeeds([&] { document().open(body_, charset); });
  }

  std::string_view body_;
  bool is_open_;
};

}  // namespace

Term term::locker(std::string_view name) { return hash_name(name, Sort::locker); }
Term term::value(std::string_view value) { return hash_folded(value, Sort::value); }
Term term::state(Event state) { return static_cast<Term>(state); }

Term term::component(ComponentKind kind, std::string_view name) {
  return hash_name(name, kind == ComponentKind::route ? Sort::route : Sort::point);
}

Term term::property(std::string_view name, std::string_view value) {
  return hash_folded(value, hash_folded(name, Sort::name));
}

Terms terms_of_body(std::string_view body, std::string_view assumed_charset) {
  static const std::array paths{hl7::Path("MSH[*]-10"), hl7::Path("PID[*]-3[*].1"),
                                hl7::Path("PID[*]-5[*].1.1")};
  Terms terms;
  LenientReader reader(body, assumed_charset);
  for (const hl7::Path& path : paths) {
    reader.read(path, [&terms](std::string_view value) {
      if (!value.empty()) terms.push_back(term::value(value));
    });
  }
  return terms;
}

Headline headline_of(std::string_view body, std::string_view assumed_charset) {
  constexpr std::size_t longest = 200;
  LenientReader reader(body, assumed_charset);
  std::size_t headers = 0;
  for (const char* path : {"FHS-1", "BHS-1", "MSH[2]-1"}) {
    reader.read(hl7::Path(path), [&](std::string_view value) { headers += value.size(); });
  }
  if (headers > 0) return {.type = "batch"};
  const auto join = [&reader](std::initializer_list<const char*> paths, const char* joint) {
    std::string joined;
    for (const char* path : paths) {
      reader.read(hl7::Path(path), [&](std::string_view value) {
        if (!value.empty()) joined.append(joined.empty() ? "" : joint).append(value, 0, longest);
      });
    }
    return joined;
  };
  return {join({"MSH-9.1", "MSH-9.2"}, "^"), join({"MSH-10"}, ""), join({"PID-3.1"}, ""),
          join({"PID-5.1.1", "PID-5.2"}, ", ")};
}

}  // namespace segue::history
