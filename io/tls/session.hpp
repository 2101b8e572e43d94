#pragma once

#include <memory>
#include <string>

#include "io/tls/context.hpp"

namespace segue::tls {

/// One connection. `server_name` is empty for a server.
std::unique_ptr<io::Cipher> make_session(SSL_CTX& context, const std::string& server_name);

}  // namespace segue::tls
