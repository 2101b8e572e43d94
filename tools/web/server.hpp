#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <segue/tls.hpp>

#include "io/reactor/address.hpp"
#include "tools/web/message.hpp"

namespace segue::web {

/// Its functions are called on many threads at once, and must not throw.
struct Site {
  /// Asked before the body is read.
  std::function<std::uint64_t(const Request&)> body_limit;
  std::function<Response(const Request&)> answer;

  /// Words the server's own refusals.
  std::function<Response(unsigned status, const std::string& why)> refuse;
};

/// Serves each connection on a thread of its own, until it is destroyed. Connections are limited in
/// number and in how long they may dawdle. A local socket is for its owner alone.
class Server {
 public:
  /// Throws `std::runtime_error`.
  Server(const io::Address& address, Site site, std::optional<tls::Options> certificate = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] io::Address address() const;

  /// Reads the files again, for new connections. Throws `std::runtime_error`.
  void renew_certificate();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace segue::web
