#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/reactor/descriptor.hpp"
#include "tools/admin/json.hpp"
#include "tools/files.hpp"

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

  /// Waits for its end, and returns all that it has printed.
  [[nodiscard]] std::string output() const;

  /// So that its work in the background does not slow another contestant.
  void pause() const;
  void resume() const;

  /// Of all its threads, in the kernel too.
  [[nodiscard]] double cpu_seconds() const;
  [[nodiscard]] double peak_megabytes() const;  ///< Resident.

 private:
  pid_t process_ = 0;
  io::Descriptor output_;
};

/// The settings are lines of TOML.
struct RelaySettings {
  bool has_journal = false;
  std::string engine{};
  std::string input{};
  std::string output{};
  std::string route{};
  std::filesystem::path data_dir{};  ///< By default, one that goes with the relay.
};

/// The program, relaying from a port of its own to one of ours.
class Relay : private Scratch, public Server {
 public:
  Relay(std::uint16_t from, std::uint16_t to, const RelaySettings& settings);

  /// Through its API. Without a request it is a GET.
  [[nodiscard]] admin::Json ask(std::string_view action, const admin::Json& request = {}) const;

 private:
  std::filesystem::path data_dir_;
};

/// Options for its `bind` and `server` lines.
struct ProxyEnds {
  std::string near{};
  std::string far{};
};

Server haproxy_relay(std::uint16_t from, std::uint16_t to, std::size_t buffer_bytes,
                     const ProxyEnds& ends = {});
Server nats_server(std::uint16_t port, const std::string& more = "");

/// Also waits for the one PING that NATS sends a new client, which would otherwise come mid-stream.
io::Descriptor nats_client(std::uint16_t port, const std::string& subscription);

}  // namespace segue::bench
