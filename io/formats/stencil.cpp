#include "io/formats/stencil.hpp"

#include <stdexcept>

#include <segue/text.hpp>

#include "io/formats/hl7/acknowledgement.hpp"

namespace segue::io {

Stencil::Stencil(std::string_view pattern) {
  while (!pattern.empty()) {
    Part part{std::string(pattern.substr(0, pattern.find('{'))), ""};
    pattern.remove_prefix(part.before.size());
    const std::size_t end = pattern.find('}');
    if (!pattern.empty() && end != std::string_view::npos)
      part.placeholder = text::trim(pattern.substr(1, end - 1));
    if (part.before.contains('}') || (!pattern.empty() && part.placeholder.empty())) {
      throw std::invalid_argument("has a brace that is unmatched, or nothing between two");
    }
    if (!pattern.empty()) pattern.remove_prefix(end + 1);
    if (!part.placeholder.empty() && part.placeholder != "id" && part.placeholder != "time")
      part.key.emplace(part.placeholder);
    parts_.push_back(std::move(part));
  }
}

std::string Stencil::fixed_text() const {
  std::string text;
  for (const Part& part : parts_) text += part.before;
  return text;
}

void Stencil::fill(std::string& out, const Message& message, Escape escape,
                   std::string_view user) const {
  for (const auto& [before, placeholder, key] : parts_) {
    out += before;
    if (placeholder == "id") out += std::to_string(message.id());
    if (placeholder == "time")
      out += hl7::timestamp(message.arrival_time()).substr(0, sizeof "YYYYMMDDHHMMSS" - 1);
    if (!key) continue;
    const std::string_view value = message.get(*key).value_or("");
    if (value.empty())
      throw std::runtime_error(text::join(user, " needs the property ", text::quote(placeholder),
                                          message.get(*key) ? ", which is empty" : ""));
    escape(out, value);
  }
}

}  // namespace segue::io
