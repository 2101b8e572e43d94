#pragma once

#include <string>
#include <string_view>

#include "io/formats/stencil.hpp"

namespace segue::directory {

/// Makes the names of files from a pattern such as `{Ward}-{id}.hl7`.
class Naming {
 public:
  /// Throws `std::invalid_argument`.
  explicit Naming(std::string_view pattern);

  /// One name within the directory, whatever the properties hold. Throws `std::runtime_error`.
  [[nodiscard]] std::string name_of(const Message& message) const;

 private:
  io::Stencil stencil_;
};

}  // namespace segue::directory
