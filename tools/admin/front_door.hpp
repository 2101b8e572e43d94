#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "tools/access/accounts.hpp"
#include "tools/access/attempts.hpp"
#include "tools/access/sessions.hpp"
#include "tools/admin/api.hpp"
#include "tools/config/services.hpp"
#include "tools/web/server.hpp"

namespace segue::admin {

/// The console and the API on a TCP port. It finds out who is asking, and leaves the rest to
/// `handle`.
class FrontDoor {
 public:
  /// Throws `std::runtime_error`.
  FrontDoor(const config::Console& settings, const std::filesystem::path& data_dir,
            const Service& service);

  [[nodiscard]] std::string url() const;
  [[nodiscard]] bool has_users() { return !accounts_.all().empty(); }
  void renew_certificate() { server_.renew_certificate(); }

 private:
  struct Visitor {
    Caller caller;
    std::optional<access::Session> session{};  ///< Without one, it has shown a token.
  };

  [[nodiscard]] web::Site site();
  [[nodiscard]] std::uint64_t body_limit(const web::Request& request);
  [[nodiscard]] web::Response answer(const web::Request& request);
  [[nodiscard]] std::optional<Visitor> identify(const web::Request& request);
  [[nodiscard]] web::Response log_in(const web::Request& request);
  [[nodiscard]] web::Response describe_visitor(const Visitor& visitor) const;
  [[nodiscard]] web::Response with_cookie(web::Response response, std::string_view secret) const;

  const Service& service_;
  const bool has_tls_;
  access::Accounts accounts_;
  access::Sessions sessions_;
  access::Attempts attempts_;
  std::atomic<std::int64_t> last_lockout_second_ = 0;
  web::Server server_;
};

}  // namespace segue::admin
