#pragma once

#include <optional>
#include <string>

#include "io/reactor/address.hpp"
#include "tools/http/server.hpp"

/// The settings of what runs beside the engine.
namespace segue::config {

struct Console {
  io::Address address{};
  std::optional<http::Certificate> certificate{};
};

struct Webhook {
  std::string url{};  ///< Empty for none.
  std::string token{};
};

}  // namespace segue::config
