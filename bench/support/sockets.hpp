#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "io/reactor/descriptor.hpp"

/// Blocking loopback sockets. Each call throws if it fails or takes ten seconds.
namespace segue::bench {

using io::Descriptor;

Descriptor listen_on_free_port();
std::uint16_t port_of(const Descriptor& listener);
inline std::uint16_t free_port() { return port_of(listen_on_free_port()); }
Descriptor accept_one(const Descriptor& listener);

/// Waits for the server to come up.
Descriptor connect_to(std::uint16_t port);

void send_all(const Descriptor& socket, std::string_view bytes);
std::string_view receive_some(const Descriptor& socket, std::span<char> buffer);

}  // namespace segue::bench
