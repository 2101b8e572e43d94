#pragma once

#include <pugixml.hpp>

#include <string>
#include <string_view>

/// Between XML's text and pugixml's tree, with nothing lost either way. All is UTF-8.
namespace segue::xml {

/// Of a document or a part of one. Throws `std::runtime_error`.
void load(pugi::xml_document& tree, std::string_view markup);

/// Of what is in a node.
std::string inner_markup(pugi::xml_node parent);

std::string escape(const std::string& text);

/// As `charset::encode`, with a reference for each character that the set lacks.
std::string encode(std::string_view markup, std::string_view charset);

}  // namespace segue::xml
