#include "io/script/syntax.hpp"

#include <algorithm>

#include <segue/text.hpp>

#include "io/script/jsc.hpp"

namespace segue::javascript {
namespace {

bool is_in_word(char each) noexcept {
  return (text::lower(each) >= 'a' && text::lower(each) <= 'z') || (each >= '0' && each <= '9') ||
         each == '_' || each == '$' || each == '#' || static_cast<unsigned char>(each) > 0x7F;
}

}  // namespace

std::string as_function(std::string_view body) {
  return "(function (input, output) { 'use strict'; " + std::string(body) + "\n})";
}

std::optional<SyntaxError> check_syntax(std::string_view body) {
  const HeldSignals held;
  thread_local const Context context = make_context();
  JSValueRef error = nullptr;
  if (JSCheckScriptSyntax(context.get(), to_js(as_function(body)).get(), nullptr, 1, &error)) {
    return std::nullopt;
  }
  const double line =
      JSValueToNumber(context.get(), property_of(context.get(), error, "line"), nullptr);
  const auto last_line = static_cast<std::size_t>(std::ranges::count(
                             body.substr(0, body.find_last_not_of('\n')), '\n')) +
                         1;
  if (line > static_cast<double>(last_line)) {  // It would speak of the brace that we have added.
    return SyntaxError{last_line,
                       "SyntaxError: the script ends too early, or has a closing bracket too many"};
  }
  return SyntaxError{line >= 1 ? static_cast<std::size_t>(line) : 1, to_utf8(context.get(), error)};
}

std::optional<std::string_view> Word::literal_argument() const noexcept {
  const std::string_view quoted = rest.starts_with('(') ? text::trim(rest.substr(1)) : "";
  if (quoted.empty() || !std::string_view("\"'`").contains(quoted[0])) {
    return std::nullopt;
  }
  const std::size_t close = quoted.find(quoted[0], 1);
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view literal = quoted.substr(1, close - 1);
  const std::string_view after = text::trim(quoted.substr(close + 1));
  const bool is_whole = after.starts_with(',') || after.starts_with(')');
  return is_whole && literal.find_first_of("\\$") == std::string_view::npos ? std::optional(literal)
                                                                            : std::nullopt;
}

std::vector<Word> find_word(std::string_view body, std::string_view word) {
  std::vector<Word> found;
  Word last{.line = 1};
  for (std::size_t at = body.find(word); at != std::string_view::npos;
       at = body.find(word, at + 1)) {
    const std::string_view after = body.substr(at + word.size());
    if ((at > 0 && is_in_word(body[at - 1])) || (!after.empty() && is_in_word(after[0]))) continue;
    const auto lines = std::ranges::count(body.substr(last.offset, at - last.offset), '\n');
    last = found.emplace_back(
        Word{at, last.line + static_cast<std::size_t>(lines), text::trim(after)});
  }
  return found;
}

bool is_code(std::string_view body, std::size_t offset) {
  return check_syntax(std::string(body).insert(offset, "@@")).has_value();
}

}  // namespace segue::javascript
