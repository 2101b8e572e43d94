#include "tools/load/connect.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <segue/text.hpp>

#include "io/reactor/network.hpp"
#include "io/tcp/resolver.hpp"

namespace segue::load {
namespace {

std::vector<io::Address> look_up(const std::string& address) {
  const std::optional<tcp::HostAndPort> name = tcp::HostAndPort::parse(address);
  if (!name) throw std::invalid_argument(text::quote(address) + " is not host:port");
  tcp::Resolution found = tcp::resolve(*name);
  if (found.addresses.empty()) throw std::runtime_error(address + ": " + found.error);
  return std::move(found.addresses);
}

}  // namespace

std::vector<io::Descriptor> dial(const std::string& address, std::size_t connections,
                                 std::chrono::nanoseconds timeout) {
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(timeout).count();
  const timeval patience{.tv_sec = microseconds / 1'000'000, .tv_usec = microseconds % 1'000'000};
  std::vector<io::Descriptor> sockets;
  int error = 0;
  for (const io::Address& remote : look_up(address)) {
    for (error = 0; error == 0 && sockets.size() < connections;) {
      io::Descriptor socket(::socket(remote.family(), SOCK_STREAM | SOCK_CLOEXEC, 0));
      if (socket &&
          setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
          connect(socket.get(), remote.data(), remote.size()) == 0) {
        sockets.push_back(std::move(socket));
      } else {
        error = errno == EINPROGRESS ? ETIMEDOUT : errno;
      }
    }
  }
  if (sockets.size() == connections) return sockets;
  throw std::system_error(
      error, std::generic_category(),
      sockets.empty() ? "cannot connect to " + address
                      : text::join("cannot make more than ", sockets.size(), " connections"));
}

std::vector<io::Descriptor> listen_at(const std::string& address) {
  std::vector<io::Descriptor> sockets;
  int error = 0;
  for (const io::Address& local : look_up(address)) {
    const int socket = io::Network::system().listen(local);
    socket >= 0 ? void(sockets.emplace_back(socket)) : void(error = -socket);
  }
  if (!sockets.empty() && error != EADDRINUSE) return sockets;
  throw std::system_error(error, std::generic_category(), "cannot listen on " + address);
}

}  // namespace segue::load
