#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/message.hpp>

namespace segue::io {

/// Text with gaps for a message's id, time or properties, such as `{Ward}-{id}.hl7`.
class Stencil {
 public:
  /// Appends a value in a way that fits the text around it. It may throw `std::runtime_error`.
  using Escape = void (*)(std::string& out, std::string_view value);

  /// Throws `std::invalid_argument`.
  explicit Stencil(std::string_view pattern);

  /// All that stands outside braces.
  [[nodiscard]] std::string fixed_text() const;

  /// Throws `std::runtime_error`, saying that `user` needs a property which the message lacks.
  void fill(std::string& out, const Message& message, Escape escape, std::string_view user) const;

 private:
  struct Part {
    std::string before;
    std::string placeholder;  // Empty after the last text.
    std::optional<Key> key{};
  };

  std::vector<Part> parts_;
};

}  // namespace segue::io
