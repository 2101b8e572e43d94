#include "io/reactor/network.hpp"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace segue::io {
namespace {

// Probes begin sooner than firewalls forget a link, and find a dead peer in two minutes.
constexpr int keepalive_idle_s = 60;
constexpr int keepalive_interval_s = 10;
constexpr int keepalive_probes = 6;

void set(int socket, int level, int option, int value) noexcept {
  setsockopt(socket, level, option, &value, sizeof value);
}

class SystemNetwork final : public Network {
 public:
  int open(int family) override {
    const int socket = ::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return socket < 0 ? -errno : socket;
  }

  int listen(const Address& address) override {
    const int socket = open(address.family());
    if (socket < 0) return socket;
    set(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    // So that [::] means every address, on any system.
    if (address.family() == AF_INET6) set(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (bind(socket, address.data(), address.size()) == 0 && ::listen(socket, SOMAXCONN) == 0) {
      return socket;
    }
    const int error = errno;
    close(socket);
    return -error;
  }

  void tune(int socket) override {
    set(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set(socket, IPPROTO_TCP, TCP_KEEPIDLE, keepalive_idle_s);
    set(socket, IPPROTO_TCP, TCP_KEEPINTVL, keepalive_interval_s);
    set(socket, IPPROTO_TCP, TCP_KEEPCNT, keepalive_probes);
  }

  // Each new descriptor is the lowest that is free.
  bool is_in_reserve(int socket) override {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    return static_cast<rlim_t>(socket) >=
           files.rlim_cur - std::min<rlim_t>(files.rlim_cur / 4, 256);
  }

  Address local_address(int socket) override { return Address::local_of(socket); }
  Address peer_address(int socket) override { return Address::peer_of(socket); }

  bool has_all_arrived(int socket) override {
    int unacknowledged = 0;
    ioctl(socket, SIOCOUTQ, &unacknowledged);
    return unacknowledged == 0;
  }

  void shut_down(int socket, int how) noexcept override { shutdown(socket, how); }
  void close(int socket) noexcept override { ::close(socket); }
};

}  // namespace

Network& Network::system() {
  static SystemNetwork network;
  return network;
}

}  // namespace segue::io
