#pragma once

#include <filesystem>
#include <stdexcept>

#include "io/reactor/descriptor.hpp"
#include "tools/admin/api.hpp"
#include "tools/web/server.hpp"

/// The API over a socket in the data directory. Only its owner can open it, and may do everything.
namespace segue::admin {

class ControlServer {
 public:
  /// Throws if another engine has the directory, or the socket cannot be made.
  ControlServer(const std::filesystem::path& data_dir, const Service& service);
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;
  ~ControlServer();

 private:
  io::Descriptor directory_;
  web::Server server_;
};

class NotRunning : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws `NotRunning` if no engine listens there.
web::Response call(const std::filesystem::path& data_dir, const web::Request& request);

}  // namespace segue::admin
