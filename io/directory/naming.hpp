#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/message.hpp>

namespace segue::directory {

/// Makes the names of files from a pattern such as `{Ward}-{id}.hl7`.
class Naming {
 public:
  /// Throws `std::invalid_argument`.
  explicit Naming(std::string_view pattern);

  /// One name within the directory, whatever the properties hold. Throws `std::runtime_error`.
  [[nodiscard]] std::string name_of(const Message& message) const;

 private:
  struct Part {
    std::string before;
    std::string placeholder;  // Empty after the last text.
    std::optional<Key> key{};
  };

  std::vector<Part> parts_;
};

}  // namespace segue::directory
