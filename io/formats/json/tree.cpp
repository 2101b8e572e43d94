#include "io/formats/json/tree.hpp"

#include <simdjson.h>

#include <iterator>
#include <stdexcept>

#include <segue/format.hpp>
#include <segue/text.hpp>

namespace segue::json {
namespace {

namespace ondemand = simdjson::ondemand;

/// A node is a hundred times the size of the shortest value.
constexpr std::size_t most_values = 5'000'000;

const char* past_blanks(const char* at) noexcept {
  while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n') ++at;
  return at;
}

}  // namespace

/// simdjson checks only what it is asked for, so this asks for everything.
class Forest::Reader {
 public:
  explicit Reader(Forest& forest) noexcept : forest_(forest) {}

  /// `text` has zeros behind it, for simdjson's wide reads.
  Node read(std::string_view text) {
    values_ = 0;
    try {
      ondemand::document document =
          parser_.iterate(text.begin(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
      read(document.get_value(), text.begin(), {}, 1);
      if (unplaced_.back().trail.end() != text.end()) {
        throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
      }
    } catch (const simdjson::simdjson_error& error) {
      unplaced_.clear();
      throw std::runtime_error(text::join("not valid JSON: ", error.what()));
    } catch (...) {
      unplaced_.clear();
      throw;
    }
    Node root = std::move(unplaced_.back());
    unplaced_.clear();
    return root;
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): see max_nesting

  /// Adds it to `unplaced_`.
  void read(ondemand::value value, const char* lead, std::string_view key, std::size_t depth) {
    if (++values_ > most_values) throw std::runtime_error("JSON may have 5,000,000 values at most");
    const std::string_view token = value.raw_json_token();
    Node node = forest_.blank();
    node.key = key;
    node.lead = {lead, token.begin()};
    node.raw = text::trim(token);
    switch (value.type().value()) {
      case ondemand::json_type::array:
      case ondemand::json_type::object:
        read_children(value, node, depth);
        break;
      case ondemand::json_type::string:
        node.type = Type::string;
        node.text = lasting(value.get_string(), token.begin() + 1);
        break;
      case ondemand::json_type::number:
        node.type = Type::number;
        value.get_double().value();
        break;
      case ondemand::json_type::boolean:
        node.type = Type::boolean;
        value.get_bool().value();
        break;
      default:
        if (node.raw != "null") throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    }
    node.trail = {node.raw.end(), past_blanks(node.raw.end())};
    unplaced_.push_back(std::move(node));
  }

  void read_children(ondemand::value value, Node& node, std::size_t depth) {
    if (depth > max_nesting) {
      throw std::runtime_error(text::join("JSON may nest ", max_nesting, " deep at most"));
    }
    const std::ptrdiff_t first = std::ssize(unplaced_);
    const char* sign = node.raw.begin();  // The bracket or comma that was passed last.
    const auto add = [&](ondemand::value child, std::string_view key) {
      read(child, sign + 1, key, depth + 1);
      sign = unplaced_.back().trail.end();
    };
    node.type = *sign == '[' ? Type::array : Type::object;
    if (node.type == Type::array) {
      for (auto child : value.get_array()) add(child.value(), {});
    } else {
      for (auto found : value.get_object()) {
        ondemand::field member = std::move(found);
        const char* spelt = member.key().raw();
        const std::string_view key = lasting(member.unescaped_key(), spelt);
        add(member.value(), key);
      }
    }
    if (first == std::ssize(unplaced_)) sign = past_blanks(sign + 1);
    node.raw = {node.raw.begin(), sign + 1};
    node.children.assign(std::make_move_iterator(unplaced_.begin() + first),
                         std::make_move_iterator(unplaced_.end()));
    unplaced_.erase(unplaced_.begin() + first, unplaced_.end());
  }

  // NOLINTEND(misc-no-recursion)

  /// The parser reuses its memory, but most text has no escapes, and so stands in the body too.
  std::string_view lasting(std::string_view text, const char* spelt) {
    const std::string_view original(spelt, text.size());
    return original == text ? original : forest_.keep(text);
  }

  Forest& forest_;
  ondemand::parser parser_;
  std::vector<Node> unplaced_;  // The children of all containers that are still open.
  std::size_t values_ = 0;
};

Forest::Forest() : reader_(std::make_unique<Reader>(*this)) {}
Forest::~Forest() = default;

void Forest::clear() noexcept { memory_.release(); }

Node Forest::parse(std::string_view text) {
  auto* padded = static_cast<char*>(memory_.allocate(text.size() + simdjson::SIMDJSON_PADDING, 1));
  std::fill_n(padded + text.copy(padded, text.size()), simdjson::SIMDJSON_PADDING, '\0');
  return reader_->read({padded, text.size()});
}

std::string_view Forest::keep(std::string_view text) {
  auto* kept = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
  return {kept, text.copy(kept, text.size())};
}

void spell(const Node& node, std::string& out) {  // NOLINT(misc-no-recursion): see max_nesting
  if (!node.has_changed) return void(out += node.raw);
  out += node.type == Type::array ? '[' : '{';
  for (const Node& child : node.children) {
    if (&child != node.children.data()) out += ',';
    spell(child, out += child.lead);
    out += child.trail;
  }
  out += node.type == Type::array ? ']' : '}';
}

std::string quote(std::string_view text) {
  constexpr std::string_view named = "\"\\\n\r\t";
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte >= ' ' && each != '"' && each != '\\') {
      quoted += each;
    } else if (const std::size_t at = named.find(each); at != std::string_view::npos) {
      quoted += {'\\', "\"\\nrt"[at]};
    } else {
      quoted += {'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
    }
  }
  return quoted + '"';
}

}  // namespace segue::json
