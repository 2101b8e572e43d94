#include "io/script/program.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <ranges>
#include <set>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/script/syntax.hpp"
#include "kernel/routing/names.hpp"

namespace segue::javascript {
namespace {

Problem problem_at(const Source& source, std::size_t line, std::string cause) {
  return {.cause = std::move(cause), .file = source.file, .line = source.first_line + line - 1};
}

/// JavaScript takes any line end for an LF, also within a template.
std::string with_line_feeds(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) result += text[at] == '\r' ? '\n' : text[at];
  }
  return result;
}

/// What it waited for would run after the time limit had ended, and its errors would go unseen.
void refuse_async(const Source& source, std::vector<Problem>& problems) {
  for (const Word& word : find_word(source.text, "async")) {
    // Under another name, only the keyword is an error.
    if (!check_syntax(std::string(source.text).insert(word.offset, "_"))) continue;
    problems.push_back(problem_at(source, word.line,
                                  "a script has nothing to wait for, so async is not supported"));
  }
}

/// Only an `Error` knows where it was made, so anything else notes its line as it is thrown.
std::string noting_throws(std::string body, std::size_t first_joined_line) {
  constexpr std::string_view keyword = "throw";
  const std::string original = body;
  const std::vector<Word> throws = find_word(original, keyword);
  for (const Word& word : std::views::reverse(throws)) {
    if (word.rest.starts_with("new Error") || !is_code(original, word.offset)) continue;
    std::string noted = body;
    noted.insert(word.offset + keyword.size(),
                 text::join(" $throwsAt(", first_joined_line + word.line - 1, "), "));
    if (!check_syntax(noted)) body = std::move(noted);  // Otherwise it is the name of a property.
  }
  return body;
}

}  // namespace

Program::Program(RouteBuilder& route, Source script, Options options)
    : route_(names::absolute(route.declaration().locker, route.declaration().name)),
      definitions_(route.definitions()),
      tables_(std::move(options.tables)),
      time_limit_(options.time_limit) {
  using namespace std::chrono_literals;
  std::vector<Problem> problems;
  if (time_limit_ < 100ms || time_limit_ > 1min) {
    problems.push_back({"time_limit", "time_limit must be from 100ms to 1m"});
  }
  for (Source& library : options.libraries) add(library, problems);
  add(script, problems);
  if (text::trim(script.text).empty()) {
    problems.push_back(problem_at(script, 1, "the script is empty, and would drop every message"));
  }
  if (problems.empty()) check_names(route, script, problems);
  // Two of them may declare the same name.
  if (const auto error =
          problems.empty() && pieces_.size() > 1 ? check_syntax(function_) : std::nullopt) {
    problems.push_back(locate({.cause = error->cause}, origin_of(error->line)));
  }
  if (!problems.empty()) throw SetupError(std::move(problems));
  function_ = as_function(function_);
}

void Program::add(Source& source, std::vector<Problem>& problems) {
  source.text = with_line_feeds(io::without_mark(source.text));
  try {
    if (const auto error = check_syntax(source.text)) {
      return problems.push_back(problem_at(source, error->line, error->cause));
    }
  } catch (const std::runtime_error& error) {
    return problems.push_back(
        problem_at(source, 1, text::join(error.what(), "; save the script as UTF-8")));
  }
  refuse_async(source, problems);
  pieces_.push_back({next_line_, source.file, source.first_line});
  function_ += noting_throws(source.text, next_line_) + "\n;";
  next_line_ += static_cast<std::size_t>(std::ranges::count(source.text, '\n')) + 1;
}

// Not in libraries, which may have functions for the messages of other routes.
void Program::check_names(RouteBuilder& route, const Source& script,
                          std::vector<Problem>& problems) const {
  std::set<std::string_view> paths;
  for (const char* method : {"getField", "setField", "getRawField", "setRawField", "getRepeatCount",
                             "removeField", "removeSegment"}) {
    for (const Word& word : find_word(script.text, method)) {
      const std::optional<std::string_view> path = word.literal_argument();
      const bool is_method = word.offset > 0 && script.text[word.offset - 1] == '.';
      if (!path || !is_method || paths.contains(*path) || !is_code(script.text, word.offset)) {
        continue;
      }
      paths.insert(*path);
      std::ignore =
          route.field(std::string(*path), {script.file, script.first_line + word.line - 1});
    }
  }
  for (const Word& word : find_word(script.text, "lookup")) {
    try {
      const std::optional<std::string_view> name = word.literal_argument();
      if (name && (word.offset == 0 || script.text[word.offset - 1] != '.')) {
        std::ignore = table(*name);
      }
    } catch (const std::invalid_argument& error) {
      if (is_code(script.text, word.offset)) {
        problems.push_back(problem_at(script, word.line, error.what()));
      }
    }
  }
}

const LookupTable& Program::table(std::string_view name) const {
  for (const auto& each : tables_) {
    if (text::equal_but_for_case(each->name(), text::trim(name))) return *each;
  }
  std::vector<std::string_view> names;
  std::ranges::transform(tables_, std::back_inserter(names), &LookupTable::name);
  throw std::invalid_argument("this locker has no usable lookup table named " + text::quote(name) +
                              suggest(name, names));
}

Origin Program::origin_of(std::size_t joined_line) const {
  const Piece& piece =
      *std::prev(std::ranges::upper_bound(pieces_, joined_line, {}, &Piece::first_joined_line));
  return {piece.file, piece.first_line + joined_line - piece.first_joined_line};
}

std::string Program::place_in(std::string_view stack) const {
  std::size_t line = 0;
  const std::string frame = std::string(url) + ':';
  if (const std::size_t at = stack.find(frame); at != std::string_view::npos) {
    std::from_chars(stack.begin() + at + frame.size(), stack.end(), line);
  }
  const Origin origin = line > 0 ? origin_of(line) : Origin{pieces_.back().file};
  // Without its folder, a cause is the same wherever the configuration lies.
  const std::string file = std::filesystem::path(origin.file).filename();
  return line > 0 ? text::join(file, ':', origin.line) : file;
}

}  // namespace segue::javascript
