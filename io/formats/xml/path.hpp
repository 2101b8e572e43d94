#pragma once

#include <pugixml.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/format.hpp>

namespace segue::xml {

/// A step to an attribute, or to elements by their name and any number.
struct PlainStep {
  std::size_t offset = 0;  ///< Of its slash.
  bool is_attribute = false;
  std::string name{};
  std::optional<std::size_t> number{};
};

struct XPath final : FieldPath {
  /// Null for a wrong one.
  static std::unique_ptr<const XPath> compile(std::string_view text, std::string& flaw);

  std::string text;
  pugi::xpath_query query;

  std::vector<PlainStep> steps;  ///< Those that it ends in.
  bool is_plain = false;         ///< It has no others.
};

/// Follows plain steps itself, since pugixml would go through all siblings to find one by its
/// number, and a loop over them would take quadratic time.
class Selector {
 public:
  /// In the order of the document. Only the first so many of the plain steps are taken.
  std::vector<pugi::xpath_node> select(const pugi::xml_document& tree, const XPath& path,
                                       std::size_t steps);
  const std::vector<pugi::xml_node>& children(pugi::xml_node parent, const std::string& name);

  /// For the last of its name.
  void on_added(pugi::xml_node element);

  /// For when elements have gone.
  void clear() noexcept { children_.clear(); }

 private:
  std::map<std::pair<pugi::xml_node, std::string>, std::vector<pugi::xml_node>> children_;
};

}  // namespace segue::xml
