#include "io/formats/xml/markup.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>
#include <segue/format.hpp>
#include <segue/text.hpp>

namespace segue::xml {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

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
  std::string text;
};

struct NestingCheck final : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    return node.type() != pugi::node_element || std::cmp_less(depth(), max_nesting);
  }
};

[[noreturn]] void refuse_at(std::string_view markup, std::size_t offset, std::string_view cause) {
  throw std::runtime_error(text::join("not valid XML, in line ",
                                      std::ranges::count(markup.substr(0, offset), '\n') + 1, ": ",
                                      cause));
}

/// `name` is what stands between the ampersand and the semicolon.
bool is_known_reference(std::string_view name) noexcept {
  if (!name.starts_with('#')) {
    return std::ranges::contains(std::array{"lt", "gt", "amp", "quot", "apos"}, name);
  }
  const bool is_hex = name.starts_with("#x");
  std::uint32_t code = 0;
  const char* end =
      std::from_chars(name.begin() + (is_hex ? 2 : 1), name.end(), code, is_hex ? 16 : 10).ptr;
  return end == name.end() && code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

/// pugixml would take any other for text, and a zero for the end of it.
void require_known_references(std::string_view markup) {
  using Bracket = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Bracket, 4> verbatim{
      {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!DOCTYPE", ">"}}};
  constexpr std::size_t longest_name = 16;
  if (markup.find('&') == nowhere) return;
  for (std::size_t at = 0; at < markup.size(); ++at) {
    const std::string_view rest = markup.substr(at);
    if (rest[0] == '&') {
      const std::size_t end = rest.substr(0, longest_name).find(';');
      if (end == nowhere || !is_known_reference(rest.substr(1, end - 1))) {
        refuse_at(markup, at,
                  "an ampersand begins no character, and none of XML's own five entities");
      }
    }
    for (const auto& [open, close] : verbatim) {
      if (rest[0] == '<' && rest.starts_with(open)) {
        at += std::min(rest.find(close, open.size()), rest.size());
      }
    }
  }
}

}  // namespace

void load(pugi::xml_document& tree, std::string_view markup) {
  if (markup.find('\0') != nowhere) refuse_at(markup, markup.find('\0'), "it has a zero byte");
  const pugi::xml_parse_result result =
      tree.load_buffer(markup.begin(), markup.size(), parsing, pugi::encoding_utf8);
  if (!result) refuse_at(markup, static_cast<std::size_t>(result.offset), result.description());
  if (NestingCheck check; !tree.traverse(check)) {
    throw std::runtime_error(text::join("XML may nest ", max_nesting, " deep at most"));
  }
  for (const pugi::xml_node child : tree) {
    if (child.type() == pugi::node_doctype &&
        std::string_view(child.value()).find("<!ENTITY") != nowhere) {
      throw std::runtime_error("the XML declares entities, which are not expanded");
    }
  }
  require_known_references(markup);
}

std::string inner_markup(pugi::xml_node parent) {
  Spelling spelling;
  for (const pugi::xml_node child : parent) {
    child.print(spelling, "", pugi::format_raw, pugi::encoding_utf8);
  }
  return std::move(spelling.text);
}

std::string escape(const std::string& text) {
  pugi::xml_document holder;
  holder.append_child(pugi::node_pcdata).set_value(text.c_str());
  return inner_markup(holder.root());
}

std::string encode(std::string_view markup, std::string_view charset) try {
  return charset::encode(markup, charset);
} catch (const std::runtime_error&) {
  std::string referred;
  for (const wchar_t character : pugi::as_wide(std::string(markup))) {
    const std::string one = pugi::as_utf8(std::wstring(1, character));
    try {
      if (one.size() > 1) std::ignore = charset::encode(one, charset);
      referred += one;
    } catch (const std::runtime_error&) {
      referred += text::join("&#", static_cast<std::uint32_t>(character), ';');
    }
  }
  return charset::encode(referred, charset);
}

}  // namespace segue::xml
