#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// Any thread may call these.
namespace segue {

/// Something wrong with a topology or with the engine's options.
struct Problem {
  std::string setting{};  ///< The option at fault, if it is one option.
  std::string cause{};
  std::string component{};  ///< As `#Locker/Folder/Name`.
  std::string file{};
  std::size_t line = 0;
};

/// As `file:line: component: cause`, without the parts that are unknown.
std::string to_string(const Problem& problem);

/// Where something was declared, if that was in a file.
struct Origin {
  std::string file{};
  std::size_t line = 0;
  std::map<std::string, std::size_t, std::less<>> setting_lines{};
};

/// Gives the problem the line of its setting, or else of the declaration, unless it has one.
Problem locate(Problem problem, const Origin& origin);

/// Thrown by set-up, naming every problem at once.
class SetupError : public std::runtime_error {
 public:
  explicit SetupError(std::vector<Problem> problems);
  [[nodiscard]] const std::vector<Problem>& problems() const noexcept { return problems_; }

 private:
  std::vector<Problem> problems_;
};

/// `; did you mean "..."?` with the name nearest to a misspelt one, or nothing if none is near.
std::string suggest(std::string_view misspelt, std::span<const std::string_view> names);

}  // namespace segue
