#include "bench/support/sockets.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <thread>

#include "bench/support/contest.hpp"
#include "io/reactor/address.hpp"

namespace segue::bench {
namespace {

Descriptor tune(int number) {
  Descriptor socket(number);
  require(number >= 0, "cannot open or accept a socket");
  const int on = 1;
  const timeval patience{.tv_sec = 10, .tv_usec = 0};
  setsockopt(number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(number, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(number, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return socket;
}

Descriptor open_socket() { return tune(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

io::Address loopback(std::uint16_t port) {
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  return {reinterpret_cast<const sockaddr*>(&address), sizeof address};
}

}  // namespace

Descriptor listen_on_free_port() {
  Descriptor socket = open_socket();
  const io::Address address = loopback(0);
  require(bind(socket.get(), address.data(), address.size()) == 0 &&
              listen(socket.get(), SOMAXCONN) == 0,
          "cannot listen");
  return socket;
}

std::uint16_t port_of(const Descriptor& listener) {
  return io::Address::local_of(listener.get()).port();
}

Descriptor accept_one(const Descriptor& listener) {
  return tune(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
}

Descriptor connect_to(std::uint16_t port) {
  const io::Address address = loopback(port);
  for (int attempt = 0;; ++attempt) {
    Descriptor socket = open_socket();
    if (connect(socket.get(), address.data(), address.size()) == 0) return socket;
    require(attempt < 1000, "a server did not come up; is it installed?");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void send_all(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    require(sent > 0, "a contestant stopped reading");
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::string_view receive_some(const Descriptor& socket, std::span<char> buffer) {
  const ssize_t received = recv(socket.get(), buffer.data(), buffer.size(), 0);
  require(received > 0, "a contestant stopped sending");
  return {buffer.data(), static_cast<std::size_t>(received)};
}

}  // namespace segue::bench
