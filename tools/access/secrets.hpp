#pragma once

#include <string>
#include <string_view>

/// Passwords and tokens, by libsodium.
namespace segue::access {

/// 192 random bits, in letters that URLs, cookies and shells leave alone.
std::string new_secret();

/// What is kept in place of a random secret. A look-up by it tells a timer nothing.
std::string digest_of(std::string_view secret);

// Argon2id. Each takes 64 MiB, so they take turns.
std::string hash_password(std::string_view password);
bool is_password_of(const std::string& hash, std::string_view password);

}  // namespace segue::access
