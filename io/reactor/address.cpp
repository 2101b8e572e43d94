#include "io/reactor/address.hpp"

#include <netdb.h>
#include <netinet/in.h>

#include <array>
#include <cstddef>
#include <cstring>

#include <segue/text.hpp>

namespace segue::io {

static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));

Address::Address(const sockaddr* address, socklen_t size) noexcept : size_(size) {
  std::memcpy(&storage_, address, size);
}

Address Address::local_of(int socket) noexcept {
  Address address;
  getsockname(socket, reinterpret_cast<sockaddr*>(&address.storage_), &address.size_);
  return address;
}

Address Address::peer_of(int socket) noexcept {
  Address address;
  getpeername(socket, reinterpret_cast<sockaddr*>(&address.storage_), &address.size_);
  return address;
}

std::uint16_t Address::port() const noexcept {
  return ntohs(reinterpret_cast<const sockaddr_in*>(&storage_)->sin_port);
}

void Address::set_port(std::uint16_t port) noexcept {
  reinterpret_cast<sockaddr_in*>(&storage_)->sin_port = htons(port);
}

std::string Address::to_string() const {
  std::array<char, NI_MAXHOST> host{};
  if (getnameinfo(data(), size_, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
    return "a peer that has gone";
  }
  return family() == AF_INET6 ? text::join("[", host.data(), "]:", port())
                              : text::join(host.data(), ":", port());
}

bool Address::operator==(const Address& other) const noexcept {
  return size_ == other.size_ && std::memcmp(data(), other.data(), size_) == 0;
}

}  // namespace segue::io
