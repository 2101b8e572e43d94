#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/http.hpp>

#include "io/formats/stencil.hpp"
#include "io/reactor/send_queue.hpp"

namespace segue::http {

struct Url {
  /// Throws `std::invalid_argument`.
  explicit Url(std::string_view url);

  bool is_secure = false;
  std::string host;     ///< With the port, if that is written.
  std::string address;  ///< With the port.
  std::string target;
};

/// Writes each message as a request. Whatever its properties hold, they stay in their places.
class Requests {
 public:
  /// The options must be free of problems.
  explicit Requests(const ClientOptions& options);

  /// Throws `std::runtime_error`, having written nothing.
  void write(const Message& message, io::SendQueue& out);

 private:
  std::string method_;
  std::string type_;
  io::Stencil target_;
  std::string fixed_lines_;
  std::vector<std::pair<std::string, io::Stencil>> headers_;
  std::string head_;
};

}  // namespace segue::http
