#include <segue/tls.hpp>

#include <fstream>
#include <sstream>
#include <stdexcept>

#include <segue/text.hpp>

#include "io/tls/session.hpp"

namespace segue::tls {
namespace {

/// With what the files hold, so that a reload takes up a renewed certificate.
std::string identity_of(const Options& options) {
  std::string identity =
      text::join("tls", text::quote(options.server_name), options.verify ? 1 : 0);
  for (const auto* file : {&options.certificate, &options.trust}) {
    std::ostringstream content;
    content << std::ifstream(*file).rdbuf();
    identity += text::join(" ", std::hash<std::string>()(content.str()));
  }
  return identity;
}

std::shared_ptr<const tcp::Security> secure(const Options& options, tcp::Side side) {
  const auto security = std::make_shared<tcp::Security>();
  security->side = side;
  try {
    if (side == tcp::Side::server && (!options.server_name.empty() || !options.verify)) {
      throw std::runtime_error("server_name and verify are for a client");
    }
    if (!options.verify && !options.trust.empty())
      throw std::runtime_error("trust has no effect with verify = false");
    const std::shared_ptr<SSL_CTX> context = make_context(options, side);
    security->identity = identity_of(options);
    security->expiry = expiry_of(*context);
    security->make_cipher = [context, side, name = options.server_name](const std::string& host) {
      return make_session(*context, side == tcp::Side::client && name.empty() ? host : name);
    };
  } catch (const std::runtime_error& error) {
    security->problems.push_back({"tls", text::join("in tls, ", error.what())});
  }
  return security;
}

}  // namespace

std::shared_ptr<const tcp::Security> server(const Options& options) {
  return secure(options, tcp::Side::server);
}
std::shared_ptr<const tcp::Security> client(const Options& options) {
  return secure(options, tcp::Side::client);
}

}  // namespace segue::tls
