#pragma once

#include <string>
#include <string_view>

namespace segue::hl7 {

struct Recoding {
  std::string_view overruling{};  ///< If not empty, what the bytes are in, whatever MSH-18 says.
  std::string_view assumed{};
  std::string_view to{};
};

/// Converts a message, or each of a batch, with its hexadecimal escapes, and sets MSH-18.
std::string recode(std::string_view body, const Recoding& recoding);

}  // namespace segue::hl7
