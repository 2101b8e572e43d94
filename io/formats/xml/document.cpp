#include <segue/xml.hpp>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <stdexcept>
#include <utility>
#include <vector>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/xml/path.hpp"

namespace segue::xml {
namespace {

/// All that is needed to write the document again. As a fragment, it keeps what stands around the
/// root. pugixml never opens another file, and never expands an entity that a document declares.
constexpr unsigned parsing = pugi::parse_full | pugi::parse_ws_pcdata | pugi::parse_fragment;

struct Spelling final : pugi::xml_writer {
  void write(const void* data, std::size_t size) override {
    // A parser would turn a bare CR into an LF.
    for (std::string_view rest(static_cast<const char*>(data), size); !rest.empty();) {
      const std::size_t plain = std::min(rest.find('\r'), rest.size());
      (text += rest.substr(0, plain)) += plain < rest.size() ? "&#13;" : "";
      rest.remove_prefix(std::min(plain + 1, rest.size()));
    }
  }
  void add_children(pugi::xml_node parent) {
    for (const pugi::xml_node child : parent) {
      child.print(*this, "", pugi::format_raw, pugi::encoding_utf8);
    }
  }
  std::string text;
};

struct NestingCheck final : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    return node.type() != pugi::node_element || std::cmp_less(depth(), max_nesting);
  }
};

void load(pugi::xml_document& tree, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::runtime_error("not valid XML: it has a zero byte");
  }
  const pugi::xml_parse_result result =
      tree.load_buffer(text.begin(), text.size(), parsing, pugi::encoding_utf8);
  if (!result) {
    const auto line =
        std::ranges::count(text.substr(0, static_cast<std::size_t>(result.offset)), '\n') + 1;
    throw std::runtime_error(
        text::join("not valid XML, in line ", line, ": ", result.description()));
  }
  if (NestingCheck check; !tree.traverse(check)) {
    throw std::runtime_error(text::join("XML may nest ", max_nesting, " deep at most"));
  }
  for (const pugi::xml_node child : tree) {
    if (child.type() == pugi::node_doctype &&
        std::string_view(child.value()).find("<!ENTITY") != std::string_view::npos) {
      throw std::runtime_error("the XML declares entities, which are not expanded");
    }
  }
}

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
    const pugi::xpath_query& query = static_cast<const XPath&>(path).query;
    if (query.return_type() != pugi::xpath_type_node_set) {
      return visit(spelt(query.evaluate_string(tree_), form));
    }
    for (const pugi::xpath_node& place : select(path)) {
      if (form == Form::text || place.node().type() != pugi::node_element) {
        visit(spelt(text_of(place), form));
      } else {
        Spelling inner;
        inner.add_children(place.node());
        visit(inner.text);
      }
    }
  }

  std::size_t count(const FieldPath& path) override { return select(path).size(); }

  void write(const FieldPath& path, Form form, std::string_view value) override {
    require_characters(value);
    pugi::xml_document content;
    load(content,
         form == Form::raw ? std::string(value) : spelt(charset::decode(value, ""), Form::raw));
    pugi::xpath_node_set places = select(path);
    if (places.empty() && !value.empty()) {
      make(static_cast<const XPath&>(path).text);
      places = select(path);
    }
    // Backwards, since filling an element destroys those in it.
    for (const pugi::xpath_node& place : std::views::reverse(places)) fill(place, content);
  }

  void remove(const FieldPath& path) override {
    const pugi::xpath_node_set places = select(path);
    for (const pugi::xpath_node& place : std::views::reverse(places)) {
      if (place.node() == tree_.document_element() || place.node() == tree_) {
        throw std::runtime_error("the root cannot be removed");
      }
      place.attribute().empty() ? place.parent().remove_child(place.node())
                                : place.parent().remove_attribute(place.attribute());
      has_changed_ = true;
    }
  }

  [[nodiscard]] bool has_changed() const noexcept override { return has_changed_; }

  std::string bytes() override {
    Spelling whole;
    whole.add_children(tree_.root());
    return std::string(mark_) + charset::encode(whole.text, charset_);
  }

 private:
  static std::string spelt(const std::string& text, Form form) {
    if (form == Form::text) return text;
    pugi::xml_document holder;
    holder.append_child(pugi::node_pcdata).set_value(text.c_str());
    Spelling raw;
    raw.add_children(holder.root());
    return std::move(raw.text);
  }

  /// In the order of the document.
  [[nodiscard]] pugi::xpath_node_set select(const FieldPath& path) const {
    const auto& xpath = static_cast<const XPath&>(path);
    if (xpath.query.return_type() != pugi::xpath_type_node_set) {
      throw std::runtime_error(text::quote(xpath.text) + " works out a value, and is not a place");
    }
    pugi::xpath_node_set places = xpath.query.evaluate_node_set(tree_);
    places.sort();
    return places;
  }

  void fill(const pugi::xpath_node& place, const pugi::xml_document& content) {
    has_changed_ = true;
    pugi::xml_node node = place.node();
    if (node.type() == pugi::node_element) {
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
  void make(std::string path) {
    std::vector<LastStep> steps;
    pugi::xml_node parent;
    while (parent.empty()) {
      std::optional<LastStep> step = LastStep::of(path);
      if (!step || steps.size() == max_nesting) {
        throw std::runtime_error(
            "the path leads nowhere, and only plain names below the root can be added");
      }
      path = steps.emplace_back(std::move(*step)).parent;
      parent = tree_.select_node(path.c_str()).node();
    }
    for (const LastStep& step : std::views::reverse(steps)) {
      const char* name = step.name.c_str();
      const auto siblings = parent.children(name);
      const auto present =
          static_cast<std::size_t>(std::distance(siblings.begin(), siblings.end()));
      if (parent.type() != pugi::node_element ||
          (!step.is_attribute && step.number != present + 1)) {
        throw std::runtime_error(text::join("only the next ", step.name,
                                            " of an element can be added, which is number ",
                                            present + 1));
      }
      has_changed_ = true;
      if (step.is_attribute) return void(parent.append_attribute(name));
      parent = present > 0 ? parent.insert_child_after(name, *std::prev(siblings.end()))
                           : parent.append_child(name);
    }
  }

  pugi::xml_document tree_;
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
