#pragma once

#include <optional>
#include <string>

#include <segue/queue.hpp>
#include <segue/tls.hpp>

#include "io/reactor/address.hpp"

/// The settings of what runs beside the engine.
namespace segue::config {

struct Console {
  io::Address address{};
  std::optional<tls::Options> certificate{};
  std::optional<WallTime> expiry{};
};

struct Webhook {
  std::string url{};  ///< Empty for none.
  std::string token{};
};

}  // namespace segue::config
