#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <segue/tcp.hpp>

/// TLS 1.2 or later, for `tcp::Options::tls`. The files are PEM, and are read at once. What is
/// wrong with them becomes a problem of the point.
///
/// Any thread may call these, and points may share a result.
namespace segue::tls {

struct Options {
  /// With any intermediate ones after it. A client needs none unless its server asks.
  std::filesystem::path certificate{};
  std::filesystem::path private_key{};  ///< Without a passphrase.

  /// The authorities that the peer's certificate must come from. Without it, a client takes the
  /// system's, and a server asks for no certificate.
  std::filesystem::path trust{};

  /// For a client: the name that the certificate must have, if not the host of the address.
  std::string server_name{};

  /// For a client. Without it, anyone on the way can pose as the server.
  bool verify = true;
};

std::shared_ptr<const tcp::Security> server(const Options& options);
std::shared_ptr<const tcp::Security> client(const Options& options = {});

}  // namespace segue::tls
