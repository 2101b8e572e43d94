#include <segue/json.hpp>

#include <algorithm>
#include <charconv>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/json/tree.hpp"

namespace segue::json {
namespace {

struct Token {
  std::string key;
  std::optional<std::size_t> index{};
};

/// As in RFC 6901.
struct Pointer final : FieldPath {
  std::vector<Token> tokens;
};

bool parse_pointer(std::string_view text, Pointer& pointer) {
  if (!text.starts_with('/')) return false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '/') {
      pointer.tokens.emplace_back();
    } else if (text[at] != '~') {
      pointer.tokens.back().key += text[at];
    } else if (text.substr(at, 2) == "~0" || text.substr(at, 2) == "~1") {
      pointer.tokens.back().key += text[++at] == '0' ? '~' : '/';
    } else {
      return false;
    }
  }
  for (auto& [key, index] : pointer.tokens) {
    std::size_t number = 0;
    std::from_chars(key.data(), key.data() + key.size(), number);
    if (std::to_string(number) == key) index = number;
  }
  return pointer.tokens.size() <= max_nesting;
}

/// Of a key that is given twice, the last counts, as it does in JavaScript.
Node* child_of(Node& parent, const Token& token) noexcept {
  auto& children = parent.children;
  if (parent.type == Type::array) {
    return token.index < children.size() && token.index ? &children[*token.index] : nullptr;
  }
  const auto found = std::ranges::find(std::views::reverse(children), token.key, &Node::key);
  return found != children.rend() ? &*found : nullptr;
}

std::string_view text_of(const Node& node) noexcept {
  return node.type == Type::string || node.type == Type::null ? node.text : node.raw;
}

class JsonDocument final : public Document {
 public:
  void open(std::string_view body, std::string_view assumed) override {
    root_.reset();
    forest_.clear();
    const std::string_view text = io::without_mark(body);
    mark_ = body.substr(0, body.size() - text.size());
    charset_ = mark_.empty() ? assumed : "";
    root_.emplace(charset_.empty() ? forest_.parse(text)
                                   : forest_.parse(charset::decode(text, charset_)));
  }

  void read(const FieldPath& path, Form form, const ValueVisitor& visit) override {
    const Node* node = find(tokens_of(path));
    if (node == nullptr) return;
    if (!node->has_changed) return visit(form == Form::text ? text_of(*node) : node->raw);
    std::string spelt;
    spell(*node, spelt);
    visit(spelt);
  }

  std::size_t count(const FieldPath& path) override {
    const Node* node = find(tokens_of(path));
    if (node == nullptr || node->type == Type::null) return 0;
    return node->type == Type::array ? node->children.size() : 1;
  }

  void write(const FieldPath& path, Form form, std::span<const std::string> values) override {
    const std::string& value = values[0];
    const Node* old = find(tokens_of(path));
    // Whoever puts back what they have read must not find it turned into a string.
    if (form == Form::text && old != nullptr && !old->has_changed && value == text_of(*old)) return;
    Node fresh = form == Form::raw && !value.empty() ? value_of(value) : text_value(value, old);
    Node* node = &*root_;
    for (const Token& token : tokens_of(path)) node = &make_child(*node, token);
    fresh.key = node->key;
    fresh.lead = node->lead;
    fresh.trail = node->trail;
    *node = std::move(fresh);
  }

  void remove(const FieldPath& path) override {
    const std::span<const Token> tokens = tokens_of(path);
    if (find(tokens) == nullptr) return;
    Node* parent = &*root_;
    for (const Token& token : tokens.first(tokens.size() - 1)) parent = &make_child(*parent, token);
    parent->has_changed = true;
    auto& children = parent->children;
    const std::string_view closing = children.back().trail;
    if (parent->type == Type::array) {
      children.erase(children.begin() + static_cast<std::ptrdiff_t>(*tokens.back().index));
    } else {
      std::erase_if(children, [&](const Node& each) { return each.key == tokens.back().key; });
    }
    if (!children.empty()) children.back().trail = closing;
  }

  [[nodiscard]] bool has_changed() const noexcept override { return root_ && root_->has_changed; }

  std::string bytes() override {
    std::string text(mark_);
    spell(*root_, text += root_->lead);
    text += root_->trail;
    return charset_.empty() ? text : charset::encode(text, charset_);
  }

 private:
  static std::span<const Token> tokens_of(const FieldPath& path) noexcept {
    return static_cast<const Pointer&>(path).tokens;
  }

  Node* find(std::span<const Token> tokens) noexcept {
    Node* node = &*root_;
    for (const Token& token : tokens) {
      if (node != nullptr) node = child_of(*node, token);
    }
    return node;
  }

  Node value_of(std::string_view raw) {
    Node list = forest_.parse("[" + std::string(raw) + "]");
    if (list.children.size() != 1) throw std::runtime_error("the raw text is not one JSON value");
    return std::move(list.children[0]);
  }

  /// A number or a boolean stays one, if the text is one.
  Node text_value(std::string_view value, const Node* old) {
    if (old != nullptr && (old->type == Type::number || old->type == Type::boolean)) {
      try {
        if (Node same = value_of(value); same.type == old->type && same.raw == value) return same;
      } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it becomes a string
      }
    }
    return value_of(quote(value));
  }

  /// Finds or adds it, for a change.
  Node& make_child(Node& parent, const Token& token) {
    const bool is_next = token.key == "-" || token.index == parent.children.size();
    if (parent.type == Type::null) parent.type = is_next ? Type::array : Type::object;
    if (!parent.is_container()) {
      throw std::runtime_error("the path leads through a value that has no parts");
    }
    parent.has_changed = true;
    if (Node* child = child_of(parent, token)) return *child;
    if (parent.type == Type::array && !is_next) {
      throw std::runtime_error(text::join("the array has ", parent.children.size(),
                                          " values, so the next is /", parent.children.size(),
                                          " or /-"));
    }
    Node added = forest_.blank();
    if (parent.type == Type::object) {
      const Node key = value_of(quote(token.key));
      added.key = key.text;
      added.lead = forest_.keep(std::string(key.raw) + ':');
    }
    if (!parent.children.empty()) std::swap(added.trail, parent.children.back().trail);
    return parent.children.emplace_back(std::move(added));
  }

  Forest forest_;
  std::optional<Node> root_;
  std::string_view mark_;
  std::string_view charset_;
};

class JsonFormat final : public Format {
 public:
  [[nodiscard]] std::string_view name() const noexcept override { return "json"; }
  [[nodiscard]] bool recognises(std::string_view body) const noexcept override {
    return io::begins_as_json(body);
  }
  [[nodiscard]] std::unique_ptr<const FieldPath> compile(std::string_view path,
                                                         std::string& flaw) const override {
    if (Pointer pointer; parse_pointer(path, pointer)) {
      return std::make_unique<Pointer>(std::move(pointer));
    }
    flaw = "a JSON Pointer is like /patient/ids/0, with ~0 for ~ and ~1 for /";
    return nullptr;
  }
  [[nodiscard]] std::unique_ptr<Document> make_document() const override {
    return std::make_unique<JsonDocument>();
  }
};

}  // namespace

const Format& format() noexcept {
  static const JsonFormat instance;
  return instance;
}

}  // namespace segue::json
