#include "io/directory/naming.hpp"

#include <algorithm>
#include <stdexcept>

#include <segue/text.hpp>

namespace segue::directory {
namespace {

/// Leaves room to tell apart two files of one name.
constexpr std::size_t longest_name = 220;

/// On a share, what Windows refuses counts too.
bool is_unfit(char letter) noexcept {
  return static_cast<unsigned char>(letter) < ' ' ||
         std::string_view("/\\:*?\"<>|\x7F").contains(letter);
}

}  // namespace

Naming::Naming(std::string_view pattern) : stencil_(pattern) {
  if (text::trim(pattern).empty()) throw std::invalid_argument("is empty");
  if (std::ranges::any_of(stencil_.fixed_text(), is_unfit)) {
    throw std::invalid_argument("may not have any of / \\ : * ? \" < > | outside braces");
  }
}

std::string Naming::name_of(const Message& message) const {
  std::string name;
  stencil_.fill(
      name, message, [](std::string& out, std::string_view value) { out += value; },
      "the file's name");
  if (name.size() > longest_name)
    throw std::runtime_error(
        text::join("the file's name would be longer than ", longest_name, " bytes"));
  std::ranges::replace_if(name, is_unfit, '_');
  // It would be hidden, be a directory, or pass for an option.
  if (name.front() == '.' || name.front() == '-') name.front() = '_';
  return name;
}

}  // namespace segue::directory
