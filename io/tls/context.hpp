#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <optional>

#include <segue/tls.hpp>

#include "io/tcp/security.hpp"

namespace segue::tls {

using Context = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

/// Throws `std::runtime_error`, with the file at fault and why.
Context make_context(const Options& options, tcp::Side side);

/// When the first of its own certificates ends, if it has any.
std::optional<WallTime> expiry_of(SSL_CTX& context);

}  // namespace segue::tls
