#pragma once

#include <pugixml.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <segue/format.hpp>

namespace segue::xml {

struct XPath final : FieldPath {
  /// Null for a wrong one.
  static std::unique_ptr<const XPath> compile(std::string_view text, std::string& flaw);

  pugi::xpath_query query;
  std::string text;
};

/// The last step of a path, if that is an attribute or an element by its name and any number.
struct LastStep {
  static std::optional<LastStep> of(std::string_view path);

  std::string parent;
  std::string name;
  bool is_attribute = false;
  std::size_t number = 1;
};

}  // namespace segue::xml
