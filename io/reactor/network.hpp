#pragma once

#include <cstddef>

#include "io/reactor/address.hpp"

namespace segue::io {

/// The calls on a TCP socket that return at once, and so need no reactor. A simulation has its own.
class Network {
 public:
  static Network& system();

  // Each returns a descriptor, or else a negated `errno`.
  virtual int open(int family) = 0;
  virtual int listen(const Address& address) = 0;

  /// Sets the options of a connection that has been made.
  virtual void tune(int socket) = 0;

  /// Whether it is one of the last few that the process may have, which the journal, outputs and
  /// operators must find free.
  virtual bool is_in_reserve(int /*socket*/) { return false; }

  virtual Address local_address(int socket) = 0;
  virtual Address peer_address(int socket) = 0;

  /// Whether the peer's TCP has acknowledged all that was sent.
  virtual bool has_all_arrived(int socket) = 0;

  virtual void shut_down(int socket, int how) noexcept = 0;
  virtual void close(int socket) noexcept = 0;

 protected:
  ~Network() = default;
};

}  // namespace segue::io
