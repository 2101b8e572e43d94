#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <segue/problem.hpp>
#include <segue/queue.hpp>

#include "io/reactor/cipher.hpp"

namespace segue::tcp {

enum class Side : std::uint8_t { server, client };

/// All that a point knows of TLS, so that one without it needs no library for it.
struct Security {
  Side side = Side::server;
  std::vector<Problem> problems{};
  std::string identity{};  ///< Its settings, and what its files held.
  std::optional<WallTime> expiry{};

  /// For each connection, with the host of the point's address.
  std::function<std::unique_ptr<io::Cipher>(const std::string& host)> make_cipher{};
};

}  // namespace segue::tcp
