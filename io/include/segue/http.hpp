#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/tcp.hpp>

/// Points that carry each message as the body of an HTTP/1.1 request. Options that are not
/// explained here are those of `tcp::Options`.
///
/// Any thread may call these. The point then runs on its worker.
namespace segue::http {

/// The properties that a request brings. Each of `ServerOptions::headers` is `http:` and its name.
inline constexpr std::string_view method = "http:Method";
inline constexpr std::string_view path = "http:Path";
inline constexpr std::string_view query = "http:Query";

/// These two are set by a response, and read for a reply. The type also comes and goes with a
/// request.
inline constexpr std::string_view content_type = "http:ContentType";
inline constexpr std::string_view status = "http:Status";

/// A bearer token, or a name and a password, or neither.
struct Credentials {
  std::string token{};
  std::string username{};
  std::string password{};
};

struct ServerOptions {
  std::string address{};
  std::shared_ptr<const tcp::Security> tls{};
  std::vector<std::string> allow{};
  std::optional<std::size_t> max_connections{};
  std::chrono::nanoseconds connect_timeout = std::chrono::seconds(10);
  RetryOptions retry{};

  /// Requests for this path, and for any below it, are taken.
  std::string path = "/";
  std::vector<std::string> methods{"POST", "PUT"};
  Credentials credentials{};

  /// Those of a request that become properties.
  std::vector<std::string> headers{};

  std::size_t max_body = std::size_t{64} << 20;

  /// How long it waits for the next byte of an unfinished request.
  std::chrono::nanoseconds request_timeout = std::chrono::seconds(60);

  // For in-out mode.

  std::chrono::nanoseconds reply_timeout = std::chrono::seconds(30);
  std::string content_type{};  ///< Of replies, in place of the property.
};

struct ClientOptions {
  /// After the host, and in the values of `headers`, braces may hold `id`, `time` or the name of a
  /// property.
  std::string url{};
  std::string method = "POST";
  std::vector<std::pair<std::string, std::string>> headers{};
  std::string content_type{};  ///< In place of the property.
  Credentials credentials{};

  /// For an `https` URL. By default, `tls::client()`.
  std::shared_ptr<const tcp::Security> tls{};

  std::chrono::nanoseconds connect_timeout = std::chrono::seconds(10);
  RetryOptions retry{};
  std::size_t connections = 1;
  std::string order_key{};

  /// After this long, the request is sent again on a new connection.
  std::chrono::nanoseconds reply_timeout = std::chrono::seconds(30);
  std::size_t max_body = std::size_t{64} << 20;  ///< Of a response.

  /// 408, 429, 5xx and these are retried. Any other refusal sends the message to the error queue.
  std::vector<int> also_retry{};
  RetryOptions send_retry{.delay = std::chrono::seconds(1), .limit = 10};
  tcp::Exhausted on_exhausted = tcp::Exhausted::stop;
};

/// In input or in-out mode.
PointType server(ServerOptions options);

/// In output or out-in mode.
PointType client(ClientOptions options);

}  // namespace segue::http
