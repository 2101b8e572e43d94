#include "io/directory/naming.hpp"

#include <algorithm>
#include <stdexcept>

#include <segue/text.hpp>

#include "io/formats/hl7/acknowledgement.hpp"

namespace segue::directory {
namespace {

/// Leaves room to tell apart two files of one name.
constexpr std::size_t longest_name = 220;

/// On a share, what Windows refuses counts too.
bool is_unfit(char letter) noexcept {
  return static_cast<unsigned char>(letter) < ' ' ||
         std::string_view("/\\:*?\"<>|\x7F").find(letter) != std::string_view::npos;
}

}  // namespace

Naming::Naming(std::string_view pattern) {
  if (text::trim(pattern).empty()) throw std::invalid_argument("is empty");
  while (!pattern.empty()) {
    Part part{std::string(pattern.substr(0, pattern.find('{'))), ""};
    if (std::ranges::any_of(part.before, is_unfit)) {
      throw std::invalid_argument("may not have any of / \\ : * ? \" < > | outside braces");
    }
    pattern.remove_prefix(part.before.size());
    const std::size_t end = pattern.find('}');
    if (!pattern.empty() && end != std::string_view::npos)
      part.placeholder = text::trim(pattern.substr(1, end - 1));
    if (part.before.find('}') != std::string::npos ||
        (!pattern.empty() && part.placeholder.empty())) {
      throw std::invalid_argument("has a brace that is unmatched, or nothing between two");
    }
    if (!pattern.empty()) pattern.remove_prefix(end + 1);
    if (!part.placeholder.empty() && part.placeholder != "id" && part.placeholder != "time")
      part.key.emplace(part.placeholder);
    parts_.push_back(std::move(part));
  }
}

std::string Naming::name_of(const Message& message) const {
  std::string name;
  for (const auto& [before, placeholder, key] : parts_) {
    name += before;
    if (placeholder == "id") name += std::to_string(message.id());
    if (placeholder == "time")
      name += hl7::timestamp(message.arrival_time()).substr(0, sizeof "YYYYMMDDHHMMSS" - 1);
    if (!key) continue;
    const std::string_view value = message.get(*key).value_or("");
    if (value.empty())
      throw std::runtime_error(
          text::join("the file's name needs the property ", text::quote(placeholder)));
    name += value;
  }
  if (name.size() > longest_name)
    throw std::runtime_error(
        text::join("the file's name would be longer than ", longest_name, " bytes"));
  std::ranges::replace_if(name, is_unfit, '_');
  // It would be hidden, be a directory, or pass for an option.
  if (name.front() == '.' || name.front() == '-') name.front() = '_';
  return name;
}

}  // namespace segue::directory
