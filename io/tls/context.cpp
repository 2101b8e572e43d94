#include "io/tls/context.hpp"

#include <openssl/err.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <system_error>

#include <segue/text.hpp>

namespace segue::tls {
namespace {

[[noreturn]] void blame(const char* setting, const std::filesystem::path& file,
                        const std::string& why) {
  ERR_clear_error();
  throw std::runtime_error(text::join(setting, " \"", text::printable(file.string()), "\" ", why));
}

void require_readable(const char* setting, const std::filesystem::path& file) {
  if (access(file.c_str(), R_OK) == 0) return;
  blame(setting, file, "cannot be read: " + std::generic_category().message(errno));
}

std::string explain_certificate_file() {
  const auto error = ERR_peek_error();
  if (ERR_GET_LIB(error) == ERR_LIB_SSL)
    return text::join("is refused: ", ERR_reason_error_string(error));
  return "is not PEM with a certificate: plain text, with a line -----BEGIN CERTIFICATE----- and "
         "then base64";
}

void load_identity(SSL_CTX* context, const Options& options) {
  if (options.certificate.empty() || options.private_key.empty()) {
    throw std::runtime_error("certificate and private_key are both needed");
  }
  require_readable("certificate", options.certificate);
  require_readable("private_key", options.private_key);
  if (SSL_CTX_use_certificate_chain_file(context, options.certificate.c_str()) != 1) {
    blame("certificate", options.certificate, explain_certificate_file());
  }
  // Or OpenSSL would ask on the terminal.
  bool has_passphrase = false;
  SSL_CTX_set_default_passwd_cb_userdata(context, &has_passphrase);
  SSL_CTX_set_default_passwd_cb(context,
                                [](char* /*answer*/, int /*room*/, int /*writing*/, void* asked) {
                                  *static_cast<bool*>(asked) = true;
                                  return -1;
                                });
  const bool is_read =
      SSL_CTX_use_PrivateKey_file(context, options.private_key.c_str(), SSL_FILETYPE_PEM) == 1;
  SSL_CTX_set_default_passwd_cb(context, nullptr);
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
  if (is_read && SSL_CTX_check_private_key(context) == 1) return;
  if (has_passphrase)
    blame("private_key", options.private_key, "has a passphrase; openssl pkey removes it");
  const bool is_other = is_read || ERR_GET_LIB(ERR_peek_error()) == ERR_LIB_X509;
  blame("private_key", options.private_key,
        is_other ? "is not the key of the first certificate in " +
                       text::quote(options.certificate.string())
                 : "is not PEM with a key: plain text, with a line that ends in PRIVATE KEY----- "
                   "and then base64");
}

void load_trust(SSL_CTX* context, const std::filesystem::path& file, tcp::Side side) {
  require_readable("trust", file);
  if (SSL_CTX_load_verify_file(context, file.c_str()) != 1)
    blame("trust", file, explain_certificate_file());
  // Whatever is listed is trusted, be it an intermediate authority or the peer itself.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  if (side == tcp::Side::server)
    SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(file.c_str()));
}

// Nanoseconds do not reach the year 9999, which stands for never.
WallTime end_of(const X509* certificate) {
  using std::chrono::seconds;
  std::tm parts{};
  ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &parts);
  return WallTime(std::min(seconds(timegm(&parts)), floor<seconds>(WallTime::duration::max())));
}

}  // namespace

Context make_context(const Options& options, tcp::Side side) {
  const bool is_server = side == tcp::Side::server;
  ERR_clear_error();
  Context context(SSL_CTX_new(is_server ? TLS_server_method() : TLS_client_method()), SSL_CTX_free);
  if (!context) throw std::runtime_error("OpenSSL cannot start");
  SSL_CTX* const raw = context.get();
  SSL_CTX_set_min_proto_version(raw, TLS1_2_VERSION);
  SSL_CTX_set_mode(raw, SSL_MODE_RELEASE_BUFFERS);  // Most connections are idle.

  // A sender that closes with a ticket unread resets the connection, and can lose what it sent.
  SSL_CTX_set_options(raw, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(raw, 0);
  SSL_CTX_set_session_cache_mode(raw, SSL_SESS_CACHE_OFF);

  if (is_server || !options.certificate.empty() || !options.private_key.empty())
    load_identity(raw, options);
  if (!options.trust.empty()) {
    load_trust(raw, options.trust, side);
  } else if (!is_server && options.verify) {
    SSL_CTX_set_default_verify_paths(raw);
  }
  if (is_server ? !options.trust.empty() : options.verify) {
    SSL_CTX_set_verify(raw, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return context;
}

std::optional<WallTime> expiry_of(SSL_CTX& context) {
  const X509* own = SSL_CTX_get0_certificate(&context);
  if (own == nullptr) return std::nullopt;
  WallTime first = end_of(own);
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(&context, static_cast<void*>(&chain));
  for (int index = 0; index < sk_X509_num(chain); ++index)
    first = std::min(first, end_of(sk_X509_value(chain, index)));
  return first;
}

}  // namespace segue::tls
