#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "io/reactor/address.hpp"

namespace segue::tcp {

/// A range of addresses. Those of IPv4 are kept as IPv6 maps them, which is how they come to a
/// socket that takes both.
class Subnet {
 public:
  /// From `10.1.0.0/16`, `fd00::/8` or one address.
  static std::optional<Subnet> parse(std::string_view written);

  [[nodiscard]] bool contains(const io::Address& address) const noexcept;

 private:
  std::array<unsigned char, 16> bytes_{};
  std::size_t bits_ = 128;
};

}  // namespace segue::tcp
