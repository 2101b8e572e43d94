#include "io/formats/xml/path.hpp"

#include <algorithm>
#include <charconv>

#include <segue/text.hpp>

namespace segue::xml {
namespace {

bool is_name(std::string_view name) noexcept {
  const auto can_begin = [](char each) {
    return (text::lower(each) >= 'a' && text::lower(each) <= 'z') || each == '_' ||
           static_cast<unsigned char>(each) > 0x7F;
  };
  return !name.empty() && can_begin(name[0]) && name.find("::") == std::string_view::npos &&
         std::ranges::all_of(name, [&](char each) {
           return can_begin(each) || (each >= '0' && each <= ':') || each == '-' || each == '.';
         });
}

}  // namespace

std::unique_ptr<const XPath> XPath::compile(std::string_view text, std::string& flaw) {
  flaw = "an XPath is like /patient/id/@value, //id or count(//id)";
  // Any misspelt name or HL7 path would pass for a relative path.
  const std::size_t call = text.find('(');
  if (!text.starts_with('/') && call != 0 &&
      (call == std::string_view::npos || !is_name(text.substr(0, call)))) {
    return nullptr;
  }
  if (text.find('\0') != std::string_view::npos) return nullptr;
  try {
    auto path = std::make_unique<XPath>();
    path->text = text;
    path->query = pugi::xpath_query(path->text.c_str());
    return path;
  } catch (const pugi::xpath_exception& error) {
    flaw = text::join("the XPath is wrong at character ", error.result().offset + 1, ": ",
                      error.what());
    return nullptr;
  }
}

std::optional<LastStep> LastStep::of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos || slash == 0 || path[slash - 1] == '/' ||
      path.find('|') != std::string_view::npos) {
    return std::nullopt;
  }
  LastStep step{std::string(path.substr(0, slash)), {}};
  std::string_view name = path.substr(slash + 1);
  step.is_attribute = name.starts_with('@');
  if (step.is_attribute) name.remove_prefix(1);
  if (const std::size_t open = name.find('[');
      open != std::string_view::npos && !step.is_attribute) {
    const char* end = std::from_chars(name.begin() + open + 1, name.end(), step.number).ptr;
    if (std::string_view(end, name.end()) != "]") return std::nullopt;
    name = name.substr(0, open);
  }
  step.name = name;
  return is_name(name) ? std::optional(std::move(step)) : std::nullopt;
}

}  // namespace segue::xml
