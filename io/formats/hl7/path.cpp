#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <segue/hl7_document.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/hl7/places.hpp"
#include "io/formats/hl7/wide.hpp"

namespace segue::hl7 {
namespace {

// Writing to a place adds the delimiters before it, so a slip must not ask for gigabytes of them.
constexpr std::uint32_t most_repeats = 10'000'000;
constexpr std::uint32_t most_parts = 1000;

constexpr const char* right_paths =
    "an HL7 path is like PID-3, PID-3.4.2, PID-3[2].1 or OBX[3]-5, with numbers from 1";

bool take(std::string_view& rest, char wanted) noexcept {
  if (!rest.starts_with(wanted)) return false;
  rest.remove_prefix(1);
  return true;
}

bool take_number(std::string_view& rest, std::uint32_t& number, std::uint32_t most) noexcept {
  rest = {std::from_chars(rest.begin(), rest.end(), number).ptr, rest.end()};
  return number >= 1 && number <= most;
}

bool take_any_index(std::string_view& rest, std::uint32_t& index) noexcept {
  if (!take(rest, '[')) return true;
  if (take(rest, '*')) index = Path::every;
  return (index == Path::every || take_number(rest, index, most_repeats)) && take(rest, ']');
}

bool parse(std::string_view rest, Path& path) {
  const std::string name = text::upper(rest.substr(0, 3));
  const auto is_letter = [](char each) { return each >= 'A' && each <= 'Z'; };
  const auto fits = [&](char each) { return is_letter(each) || (each >= '0' && each <= '9'); };
  if (name.size() < 3 || !is_letter(name[0]) || !std::ranges::all_of(name, fits)) return false;
  if (rest.size() == name.size() && rest != name) return false;  // More likely a misspelt name.
  path.segment = code_of(name);
  rest.remove_prefix(name.size());
  if (!take_any_index(rest, path.occurrence)) return false;
  if (!take(rest, '-')) return rest.empty();
  if (!take_number(rest, path.field, most_parts) || !take_any_index(rest, path.repetition)) {
    return false;
  }
  for (std::uint32_t* part : {&path.component, &path.subcomponent}) {
    if (take(rest, '.') && !take_number(rest, *part, most_parts)) return false;
  }
  if (!names_delimiters(path) && path.occurrence != Path::every &&
      std::max({path.repetition, path.component, path.subcomponent}) < window_bytes) {
    path.shortcut = static_cast<std::uint32_t>(separators_before(path));
  }
  return rest.empty();
}

class Hl7Format final : public Format {
 public:
  [[nodiscard]] std::string_view name() const noexcept override { return "hl7"; }
  [[nodiscard]] bool recognises(std::string_view body) const noexcept override {
    return begins_with_header(io::from_content(body));
  }
  [[nodiscard]] std::unique_ptr<const FieldPath> compile(std::string_view text,
                                                         std::string& flaw) const override {
    if (Path path; parse(text, path)) return std::make_unique<Path>(path);
    flaw = right_paths;
    return nullptr;
  }
  [[nodiscard]] std::unique_ptr<segue::Document> make_document() const override {
    return std::make_unique<Document>();
  }
};

}  // namespace

Path::Path(std::string_view text) {
  if (!parse(text, *this)) throw std::invalid_argument(text::quote(text) + ": " + right_paths);
}

const Format& format() noexcept {
  static const Hl7Format instance;
  return instance;
}

}  // namespace segue::hl7
