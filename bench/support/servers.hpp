#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "io/reactor/descriptor.hpp"

namespace segue::bench {

/// A contestant's process, on the far core and on loopback. It ends when this does.
class Server {
 public:
  /// The configuration is passed as a file, after the other arguments.
  Server(std::vector<std::string> command, const std::string& configuration);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Waits for a line on its standard output.
  void wait_until_ready() const;

  /// Of all its threads, in the kernel too.
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] double resident_megabytes() const;

 private:
  pid_t process_ = 0;
  io::Descriptor output_;
};

/// Each relays from a port of its own to one of ours. The settings are lines of TOML.
struct RelaySettings {
  std::string engine{};
  std::string input{};
  std::string output{};
};
Server segue_relay(std::uint16_t from, std::uint16_t to, const RelaySettings& settings);
Server haproxy_relay(std::uint16_t from, std::uint16_t to, std::size_t buffer_bytes);
Server nats_server(std::uint16_t port);

}  // namespace segue::bench
