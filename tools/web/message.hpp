#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/text.hpp>

namespace segue::web {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method{};
  std::string path{};  ///< Without any query.
  std::string body{};
  Headers headers{};
  std::string peer{};  ///< Its IP address. Empty on a local socket.

  /// Empty if there is none.
  [[nodiscard]] std::string_view header(std::string_view name) const noexcept {
    for (const auto& [its_name, value] : headers) {
      if (text::equal_but_for_case(its_name, name)) return value;
    }
    return {};
  }
};

struct Response {
  unsigned status = 200;
  std::string body{};
  std::string type = "application/json";
  Headers headers{};
};

}  // namespace segue::web
