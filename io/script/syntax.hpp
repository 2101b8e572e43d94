#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What can be learnt of a script without running it. The library shows no syntax tree, so a
/// question is put to its parser as a small change to the text.
namespace segue::javascript {

/// The text as a function of `input` and `output`, with each line keeping its number.
std::string as_function(std::string_view body);

struct SyntaxError {
  std::size_t line = 0;
  std::string cause{};
};
std::optional<SyntaxError> check_syntax(std::string_view body);

/// A word of the script, and what follows it after any white space.
struct Word {
  std::size_t offset = 0;
  std::size_t line = 0;
  std::string_view rest{};

  /// The text in quotes, if what follows is a call with that as its whole first argument.
  [[nodiscard]] std::optional<std::string_view> literal_argument() const noexcept;
};
std::vector<Word> find_word(std::string_view body, std::string_view word);

/// Whether a place in a correct script lies outside comments, strings and regular expressions.
bool is_code(std::string_view body, std::size_t offset);

}  // namespace segue::javascript
