#include "io/tls/session.hpp"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <new>
#include <vector>

#include <segue/text.hpp>

namespace segue::tls {
namespace {

std::string explain_distrust(long verdict, const std::string& server_name) {
  const std::string reason = text::join(" (", X509_verify_cert_error_string(verdict), ")");
  switch (verdict) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return text::join("its certificate is not for ", text::quote(server_name),
                        "; server_name sets the name to expect");
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
      return "its certificate is not from an authority in trust (by default, the system's), or it "
             "has left out an "
             "intermediate one" +
             reason;
    default:
      return "its certificate is refused" + reason;
  }
}

std::string explain_error(unsigned long error) {
  const char* known = ERR_reason_error_string(error);
  const std::string reason = known != nullptr ? known : "an unknown error";
  switch (ERR_GET_REASON(error)) {
    case SSL_R_WRONG_VERSION_NUMBER:
    case SSL_R_PACKET_LENGTH_TOO_LONG:
    case SSL_R_HTTP_REQUEST:
      return "it does not speak TLS";
    case SSL_R_UNSUPPORTED_PROTOCOL:
      return "it speaks only versions before TLS 1.2";
    case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
      return "it has shown no certificate";
    default:
      return ERR_GET_LIB(error) == ERR_LIB_SSL && ERR_GET_REASON(error) >= SSL_AD_REASON_OFFSET
                 ? "it has refused us: " + reason
                 : reason;
  }
}

/// OpenSSL reads from the reactor's buffer, and writes straight to the wire.
class Session final : public io::Cipher {
 public:
  Session(SSL_CTX& context, const std::string& server_name)
      : ssl_(SSL_new(&context), SSL_free), server_name_(server_name) {
    BIO* const pipe = ssl_ ? BIO_new(pipe_type()) : nullptr;
    if (pipe == nullptr) throw std::bad_alloc();
    BIO_set_data(pipe, this);
    SSL_set_bio(ssl_.get(), pipe, pipe);
    server_name.empty() ? SSL_set_accept_state(ssl_.get()) : aim();
  }

  std::string_view decrypt(std::string_view received) override {
    thread_local std::vector<char> clear(io::tuning::receive_bytes + (2 * record_bytes));
    unread_ = received;
    ERR_clear_error();  // It is the thread's, and would be taken for this connection's.
    if (phase() == Phase::greeting && goes_on(SSL_do_handshake(ssl_.get()))) enter(Phase::open);
    std::size_t filled = 0;
    for (std::size_t more = 0; phase() == Phase::open && !unread_.empty(); filled += more) {
      if (!goes_on(SSL_read_ex(ssl_.get(), &clear[filled], clear.size() - filled, &more))) break;
    }
    return {clear.data(), filled};
  }

  void say_goodbye() noexcept override {
    if (has_greeted() && phase() != Phase::failed) SSL_shutdown(ssl_.get());
  }

 private:
  void aim() {
    SSL_set_connect_state(ssl_.get());
    // An address may not be sent as a server's name.
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_.get()), server_name_.c_str()) == 1)
      return;
    SSL_set_hostflags(ssl_.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (SSL_set1_host(ssl_.get(), server_name_.c_str()) != 1 ||
        SSL_ctrl(ssl_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                 server_name_.data()) != 1) {
      fail(text::quote(server_name_) + " cannot be a server's name");
    }
  }

  void encrypt(std::string_view record) override {
    std::size_t written = 0;
    if (phase() == Phase::failed ||
        SSL_write_ex(ssl_.get(), record.begin(), record.size(), &written) == 1)
      return;
    fail(explain_error(ERR_peek_last_error()));
  }

  bool goes_on(int result) {
    if (result == 1) return true;
    const int kind = SSL_get_error(ssl_.get(), result);
    if (kind == SSL_ERROR_ZERO_RETURN) {
      enter(Phase::closed_by_peer);
    } else if (kind != SSL_ERROR_WANT_READ) {
      const bool is_distrust =
          ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_CERTIFICATE_VERIFY_FAILED;
      fail(is_distrust ? explain_distrust(SSL_get_verify_result(ssl_.get()), server_name_)
                       : explain_error(ERR_peek_error()));
    }
    return false;
  }

  static Session& of(BIO* pipe) noexcept { return *static_cast<Session*>(BIO_get_data(pipe)); }

  static int give(BIO* pipe, char* bytes, std::size_t room, std::size_t* given) noexcept {
    std::string_view& unread = of(pipe).unread_;
    unread.remove_prefix(*given = unread.copy(bytes, room));
    BIO_clear_retry_flags(pipe);
    if (*given == 0) BIO_set_retry_read(pipe);
    return *given > 0 ? 1 : 0;
  }

  static int take(BIO* pipe, const char* bytes, std::size_t size, std::size_t* taken) noexcept {
    *taken = std::string_view(bytes, size).copy(of(pipe).wire().extend(size), size);
    return 1;
  }

  static const BIO_METHOD* pipe_type() {
    static const BIO_METHOD* const type = [] {
      BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "segue");
      BIO_meth_set_read_ex(made, give);
      BIO_meth_set_write_ex(made, take);
      BIO_meth_set_ctrl(made, [](BIO* /*pipe*/, int command, long /*number*/, void* /*data*/) {
        return command == BIO_CTRL_FLUSH ? 1L : 0L;
      });
      BIO_meth_set_create(made, [](BIO* pipe) {
        BIO_set_init(pipe, 1);
        return 1;
      });
      return made;
    }();
    return type;
  }

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  std::string server_name_;
  std::string_view unread_;
};

}  // namespace

std::unique_ptr<io::Cipher> make_session(SSL_CTX& context, const std::string& server_name) {
  return std::make_unique<Session>(context, server_name);
}

}  // namespace segue::tls
