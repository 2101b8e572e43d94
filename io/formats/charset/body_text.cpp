#include <stdexcept>
#include <utility>

#include <segue/charset.hpp>
#include <segue/hl7_document.hpp>
#include <segue/text.hpp>

#include "io/formats/beginning.hpp"
#include "io/formats/charset/names.hpp"
#include "io/formats/hl7/recode.hpp"

namespace segue::charset {
namespace {

constexpr std::size_t none = std::string_view::npos;

std::string_view xml_declaration(std::string_view body) noexcept {
  body = io::from_content(body);
  return body.starts_with("<?xml ") ? body.substr(0, body.find("?>")) : body.substr(0, 0);
}

/// What stands in quotes after `name`, or an empty view at the end of the declaration.
std::string_view attribute_of(std::string_view declaration, std::string_view name) noexcept {
  const std::size_t open = declaration.find_first_of("\"'", declaration.find(name));
  if (open == none) return declaration.substr(declaration.size());
  return declaration.substr(open + 1, declaration.find(declaration[open], open + 1) - open - 1);
}

void declare_in_xml(std::string& text, const std::string& charset) {
  const std::string_view declaration = xml_declaration(text);
  const auto offset = [&text](const char* at) {
    return static_cast<std::size_t>(at - text.data());
  };
  const std::string added = " encoding=\"" + charset + '"';
  if (const std::string_view old = attribute_of(declaration, "encoding"); !old.empty()) {
    text.replace(offset(old.begin()), old.size(), charset);
  } else if (charset == utf8) {
    return;
  } else if (const std::string_view version = attribute_of(declaration, "version");
             !version.empty()) {
    text.insert(std::min(offset(version.end()) + 1, text.size()), added);
  } else {
    text.insert(0, "<?xml version=\"1.0\"" + added + "?>");
  }
}

std::string decode_body(std::string_view body, std::string_view charset) {
  return decode(io::without_mark(body), charset);
}

void assume(Message& message, std::string_view charset) {
  charset == utf8 ? message.erase(assumed_charset) : message.set(assumed_charset, charset);
}

}  // namespace

std::string of_body(std::string_view body, std::string_view assumed) {
  if (hl7::format().recognises(body)) return hl7::Document(body, assumed).charset();
  if (io::is_utf16(body)) return "UTF-16";
  const std::string_view declared = attribute_of(xml_declaration(body), "encoding");
  if (!declared.empty()) return standard_name(declared);
  return std::string(body.starts_with(io::byte_order_mark) ? utf8 : assumed);
}

std::string text_of(const Message& message) {
  return decode_body(message.body(),
                     of_body(message.body(), message.get(assumed_charset).value_or("")));
}

void set_text(Message& message, std::string_view text) {
  const bool is_unicode = io::begins_as_json(text) || io::begins_as_xml(text);
  const std::string charset =
      of_body(text, is_unicode ? "" : message.get(assumed_charset).value_or(""));
  message.set_body(encode(text, charset));
  if (is_unicode) assume(message, utf8);
}

std::unique_ptr<Filter> convert(std::string to, std::string from) {
  for (const std::string* name : {&to, &from}) {
    if (!is_known(*name)) {
      throw std::invalid_argument("unknown character set " + text::quote(*name));
    }
  }
  return parallel(
      [to = standard_name(std::exchange(to, {})), from = std::move(from)](Message& message) {
        const std::string assumed(message.get(assumed_charset).value_or(""));
        const std::string_view body = message.body();
        if (hl7::format().recognises(body)) {
          message.set_body(hl7::recode(body, {.overruling = from, .assumed = assumed, .to = to}));
          return assume(message, utf8);
        }
        std::string text = decode_body(body, from.empty() ? of_body(body, assumed) : from);
        if (hl7::format().recognises(text)) {  // It came in UTF-16, or the like.
          message.set_body(hl7::recode(text, {.overruling = utf8, .to = to}));
          return assume(message, utf8);
        }
        if (io::begins_as_xml(text)) declare_in_xml(text, to);
        message.set_body(encode(text, to));
        assume(message, io::begins_as_xml(text) ? utf8 : to);
      });
}

}  // namespace segue::charset
