#include "tools/access/secrets.hpp"

#include <sodium.h>

#include <array>
#include <mutex>
#include <stdexcept>

namespace segue::access {
namespace {

void require_sodium() {
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
}

std::unique_lock<std::mutex> turn_to_hash() {
  static std::mutex mutex;
  require_sodium();
  return std::unique_lock(mutex);
}

template <std::size_t size>
std::string in_hex(const std::array<unsigned char, size>& bytes) {
  std::array<char, (2 * size) + 1> letters{};
  return sodium_bin2hex(letters.data(), letters.size(), bytes.data(), size);
}

}  // namespace

std::string new_secret() {
  require_sodium();
  std::array<unsigned char, 24> bytes{};
  randombytes_buf(bytes.data(), bytes.size());
  return in_hex(bytes);
}

std::string digest_of(std::string_view secret) {
  require_sodium();
  std::array<unsigned char, crypto_generichash_BYTES> digest{};
  crypto_generichash(digest.data(), digest.size(),
                     reinterpret_cast<const unsigned char*>(secret.begin()), secret.size(), nullptr,
                     0);
  return in_hex(digest);
}

std::string hash_password(std::string_view password) {
  const auto turn = turn_to_hash();
  std::array<char, crypto_pwhash_argon2id_STRBYTES> hash{};
  if (crypto_pwhash_argon2id_str(hash.data(), password.begin(), password.size(),
                                 crypto_pwhash_argon2id_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_argon2id_MEMLIMIT_INTERACTIVE) != 0) {
    throw std::runtime_error("there is not enough memory to hash a password");
  }
  return hash.data();
}

bool is_password_of(const std::string& hash, std::string_view password) {
  const auto turn = turn_to_hash();
  return crypto_pwhash_argon2id_str_verify(hash.c_str(), password.begin(), password.size()) == 0;
}

}  // namespace segue::access
