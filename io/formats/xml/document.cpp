#include <segue/xml.hpp>

#include <algorithm>
#include <ranges>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/xml/markup.hpp"
#include "io/formats/xml/path.hpp"

namespace segue::xml {
namespace {

std::string text_of(const pugi::xpath_node& place) {
  static const pugi::xpath_query string_value(".");
  return string_value.evaluate_string(place);
}

void require_characters(std::string_view value) {
  const auto is_barred = [](char each) {
    return static_cast<unsigned char>(each) < ' ' && each != '\t' && each != '\n' && each != '\r';
  };
  if (std::ranges::any_of(value, is_barred)) {
    throw std::runtime_error("XML cannot hold a control character");
  }
}

class XmlDocument final : public Document {
 public:
  void open(std::string_view body, std::string_view assumed) override {
    has_changed_ = false;
    selector_.clear();
    charset_ = charset::of_body(body, assumed);
    const std::string_view bytes = io::without_mark(body);
    mark_ = body.substr(0, body.size() - bytes.size());
    load(tree_, charset::decode(bytes, charset_));
    const auto is_content = [](pugi::xml_node node) {
      return node.type() == pugi::node_element || node.type() == pugi::node_cdata ||
             (node.type() == pugi::node_pcdata && !text::trim(node.value()).empty());
    };
    if (std::count_if(tree_.begin(), tree_.end(), is_content) != 1 ||
        tree_.document_element().empty()) {
      throw std::runtime_error("not valid XML: it must be one root element");
    }
  }

  void read(const FieldPath& path, Form form, const ValueVisitor& visit) override {
    const auto show = [&](const std::string& text) {
      visit(form == Form::text ? text : escape(text));
    };
    const pugi::xpath_query& query = static_cast<const XPath&>(path).query;
    if (query.return_type() != pugi::xpath_type_node_set) return show(query.evaluate_string(tree_));
    for (const pugi::xpath_node& place : select(path)) {
      form == Form::raw&& place.node().type() == pugi::node_element
          ? visit(inner_markup(place.node()))
          : show(text_of(place));
    }
  }

  std::size_t count(const FieldPath& path) override { return select(path).size(); }
  std::size_t places(const FieldPath& path) override {
    return std::max<std::size_t>(count(path), 1);
  }

  void write(const FieldPath& path, Form form, std::span<const std::string> values) override {
    pugi::xml_document content;
    const auto prepare = [&](const std::string& value) {
      require_characters(value);
      load(content, form == Form::raw ? value : escape(charset::decode(value, "")));
    };
    prepare(values.back());
    if (select(path).empty() && !values[0].empty()) make(static_cast<const XPath&>(path));
    // Backwards, since filling an element destroys those in it.
    const std::vector<pugi::xpath_node> all = select(path);
    for (std::size_t index = all.size(); index-- > 0;) {
      if (values.size() > 1) prepare(values[index]);
      fill(all[index], content);
    }
  }

  void remove(const FieldPath& path) override {
    const std::vector<pugi::xpath_node> all = select(path);
    for (const pugi::xpath_node& place : std::views::reverse(all)) {
      if (place.node() == tree_.document_element() || place.node() == tree_) {
        throw std::runtime_error("the root cannot be removed");
      }
      if (place.attribute().empty()) selector_.clear();
      place.attribute().empty() ? place.parent().remove_child(place.node())
                                : place.parent().remove_attribute(place.attribute());
      has_changed_ = true;
    }
  }

  [[nodiscard]] bool has_changed() const noexcept override { return has_changed_; }

  std::string bytes() override {
    return std::string(mark_) + encode(inner_markup(tree_.root()), charset_);
  }

 private:
  std::vector<pugi::xpath_node> select(const FieldPath& path) {
    const auto& xpath = static_cast<const XPath&>(path);
    if (xpath.query.return_type() != pugi::xpath_type_node_set) {
      throw std::runtime_error(text::quote(xpath.text) + " works out a value, and is not a place");
    }
    return selector_.select(tree_, xpath, xpath.steps.size());
  }

  void fill(const pugi::xpath_node& place, const pugi::xml_document& content) {
    has_changed_ = true;
    pugi::xml_node node = place.node();
    if (node.type() == pugi::node_element) {
      const auto is_element = [](pugi::xml_node child) {
        return child.type() == pugi::node_element;
      };
      if (!node.find_child(is_element).empty() || !content.document_element().empty()) {
        selector_.clear();
      }
      node.remove_children();
      for (const pugi::xml_node child : content) node.append_copy(child);
    } else if (!place.attribute().empty() || node.type() == pugi::node_pcdata ||
               node.type() == pugi::node_cdata) {
      const std::string text = text_of(content.root());
      if (node.empty()) return void(place.attribute().set_value(text.c_str()));
      place.parent().insert_child_after(pugi::node_pcdata, node).set_value(text.c_str());
      node.parent().remove_child(node);
    } else {
      throw std::runtime_error("only an element, an attribute or a text can be set");
    }
  }

  /// Adds the steps at the end of a path that are missing.
  void make(const XPath& path) {
    std::ignore = charset::decode(path.text, "");  // Its names go into the body.
    std::size_t present = path.steps.size();
    std::vector<pugi::xpath_node> parents;
    while (parents.empty() && present > 0) parents = selector_.select(tree_, path, --present);
    pugi::xml_node parent = parents.empty() ? pugi::xml_node() : parents[0].node();
    if (parent.type() != pugi::node_element) {
      throw std::runtime_error(
          "the path leads nowhere, and only plain names below the root can be added");
    }
    for (const PlainStep& step : std::span(path.steps).subspan(present)) {
      const char* name = step.name.c_str();
      const std::vector<pugi::xml_node>& siblings = selector_.children(parent, step.name);
      if (!step.is_attribute && step.number.value_or(1) != siblings.size() + 1) {
        throw std::runtime_error(text::join("only the next ", step.name,
                                            " of an element can be added, which is number ",
                                            siblings.size() + 1));
      }
      has_changed_ = true;
      if (step.is_attribute) return void(parent.append_attribute(name));
      parent = siblings.empty() ? parent.append_child(name)
                                : parent.insert_child_after(name, siblings.back());
      selector_.on_added(parent);
    }
  }

  pugi::xml_document tree_;
  Selector selector_;
  std::string charset_;
  std::string_view mark_;
  bool has_changed_ = false;
};

class XmlFormat final : public Format {
 public:
  [[nodiscard]] std::string_view name() const noexcept override { return "xml"; }
  [[nodiscard]] bool recognises(std::string_view body) const noexcept override {
    return io::begins_as_xml(body);
  }
  [[nodiscard]] std::unique_ptr<const FieldPath> compile(std::string_view path,
                                                         std::string& flaw) const override {
    return XPath::compile(path, flaw);
  }
  [[nodiscard]] std::unique_ptr<Document> make_document() const override {
    return std::make_unique<XmlDocument>();
  }
};

}  // namespace

const Format& format() noexcept {
  static const XmlFormat instance;
  return instance;
}

}  // namespace segue::xml
