#include "io/formats/xml/path.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include <segue/text.hpp>

namespace segue::xml {
namespace {

bool is_name(std::string_view name) noexcept {
  const auto can_begin = [](char each) {
    return (text::lower(each) >= 'a' && text::lower(each) <= 'z') || each == '_' ||
           static_cast<unsigned char>(each) > 0x7F;
  };
  return !name.empty() && can_begin(name[0]) && !name.contains("::") &&
         std::ranges::all_of(name, [&](char each) {
           return can_begin(each) || (each >= '0' && each <= ':') || each == '-' || each == '.';
         });
}

std::optional<PlainStep> last_step_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos || (slash > 0 && path[slash - 1] == '/') ||
      path.contains('|')) {
    return std::nullopt;
  }
  std::string_view name = path.substr(slash + 1);
  PlainStep step{.offset = slash, .is_attribute = name.starts_with('@')};
  if (step.is_attribute) name.remove_prefix(1);
  if (const std::size_t open = name.find('[');
      open != std::string_view::npos && !step.is_attribute) {
    const char* end =
        std::from_chars(name.begin() + open + 1, name.end(), step.number.emplace()).ptr;
    if (std::string_view(end, name.end()) != "]") return std::nullopt;
    name = name.substr(0, open);
  }
  step.name = name;
  return is_name(name) ? std::optional(std::move(step)) : std::nullopt;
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
  if (text.contains('\0')) return nullptr;
  try {
    auto path = std::make_unique<XPath>();
    path->text = text;
    path->query = pugi::xpath_query(path->text.c_str());
    while (path->steps.size() < max_nesting &&
           path->query.return_type() == pugi::xpath_type_node_set) {
      const std::optional<PlainStep> step = last_step_of(text);
      if (!step) break;
      path->steps.insert(path->steps.begin(), *step);
      text = text.substr(0, step->offset);
    }
    path->is_plain = text.empty();
    return path;
  } catch (const pugi::xpath_exception& error) {
    flaw = text::join("the XPath is wrong at character ", error.result().offset + 1, ": ",
                      error.what());
    return nullptr;
  }
}

const std::vector<pugi::xml_node>& Selector::children(pugi::xml_node parent,
                                                      const std::string& name) {
  const auto [known, is_new] = children_.try_emplace({parent, name});
  if (!is_new) return known->second;
  for (const pugi::xml_node child : parent.children(name.c_str())) {
    if (child.type() == pugi::node_element) known->second.push_back(child);
  }
  return known->second;
}

void Selector::on_added(pugi::xml_node element) {
  if (const auto known = children_.find({element.parent(), element.name()});
      known != children_.end()) {
    known->second.push_back(element);
  }
}

std::vector<pugi::xpath_node> Selector::select(const pugi::xml_document& tree, const XPath& path,
                                               std::size_t steps) {
  if (!path.is_plain) {
    const bool is_whole = steps == path.steps.size();
    pugi::xpath_node_set found =
        is_whole ? path.query.evaluate_node_set(tree)
                 : tree.select_nodes(path.text.substr(0, path.steps[steps].offset).c_str());
    found.sort();
    return {found.begin(), found.end()};
  }
  std::vector<pugi::xpath_node> places{tree.root()};
  for (const PlainStep& step : std::span(path.steps).first(steps)) {
    for (const pugi::xpath_node& place : std::exchange(places, {})) {
      if (step.is_attribute) {
        if (const auto attribute = place.node().attribute(step.name.c_str()); !attribute.empty()) {
          places.emplace_back(attribute, place.node());
        }
      } else if (const auto& all = children(place.node(), step.name); !step.number) {
        places.insert(places.end(), all.begin(), all.end());
      } else if (*step.number - 1 < all.size()) {
        places.emplace_back(all[*step.number - 1]);
      }
    }
  }
  return places;
}

}  // namespace segue::xml
