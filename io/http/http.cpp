#include <segue/http.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include <segue/text.hpp>
#include <segue/tls.hpp>

#include "io/http/client.hpp"
#include "io/http/fields.hpp"
#include "io/http/service.hpp"
#include "io/tcp/tcp_input.hpp"
#include "kernel/routing/requirements.hpp"
#include "kernel/routing/spread.hpp"

namespace segue::http {
namespace {

template <class Options>
void check_shared(const Options& options, const Requirements& require) {
  const auto& [token, username, password] = options.credentials;
  require(token.empty() || username.empty(), "token", "cannot go with username");
  require(is_one_line(token) && text::trim(token) == token, "token",
          "has a line end, or a blank at one end");
  require.both_or_neither("username", username, "password", password);
  require(!username.contains(':'), "username", "may not have a colon");
  require(is_one_line(options.content_type), "content_type", "has a control character");
  require(options.max_body > 0 && options.max_body <= max_message_bytes, "max_body",
          "must be from 1 byte to 1 GiB");
}

void add_identity(std::string& identity, std::initializer_list<std::string_view> settings) {
  for (const std::string_view setting : settings)
    identity += text::join(" ", setting.size(), ":", setting);
}

// A TCP point with the same connections judges those, and gives the drivers their identity.
Drivers make_server(ServerOptions options, Mode mode) {
  for (std::string& name : options.methods) name = text::upper(name);
  const tcp::Options connection{
      .address = options.address,
      .tls = options.tls,
      .allow = options.allow,
      .max_connections = options.max_connections,
      .ack = tcp::Ack::none,
      .max_frame = std::clamp<std::size_t>(options.max_body, 1, max_message_bytes),
      .frame_timeout = std::max(options.request_timeout, std::chrono::nanoseconds(1)),
      .connect_timeout = options.connect_timeout,
      .retry = options.retry,
      .reply_timeout = options.reply_timeout};
  Drivers drivers = tcp::server(connection)(mode);
  const Requirements require(drivers.problems);
  check_shared(options, require);
  require(mode == Mode::input || mode == Mode::in_out, "mode",
          "must be input or in-out for an http-server");
  require(options.path.starts_with('/') && options.path.find_first_of("? ") == std::string::npos,
          "path", "must begin with / and have no blank or query");
  require(!options.methods.empty() && std::ranges::all_of(options.methods, is_token) &&
              !std::ranges::contains(options.methods, "HEAD"),
          "methods", R"(must name some, such as "POST", and not HEAD)");
  require(std::ranges::all_of(options.headers, is_token), "headers",
          "must be the names of headers");
  const auto is_secret = [](const std::string& name) {
    return text::lower(name) == "authorization";
  };
  require(authorization(options.credentials).empty() ||
              std::ranges::none_of(options.headers, is_secret),
          "headers",
          "may not have Authorization, as that would keep this point's secret with every message");
  require(options.request_timeout.count() > 0, "request_timeout", "must be longer than zero");

  add_identity(drivers.identity,
               {"http", options.path, authorization(options.credentials), options.content_type});
  for (const std::string& name : options.methods) add_identity(drivers.identity, {"method", name});
  for (const std::string& name : options.headers) add_identity(drivers.identity, {name});
  drivers.acknowledges = true;
  drivers.make_input = [=](Input& input) {
    return std::make_unique<tcp::TcpInput>(input, tcp::Side::server, mode, connection,
                                           serve(input, options));
  };
  return drivers;
}

void check_headers(const ClientOptions& options, const Requirements& require) {
  constexpr std::array reserved{"content-length", "content-type", "transfer-encoding",
                                "segue-message-id"};
  for (const auto& header : options.headers) {
    const std::string name = text::quote(header.first);
    require(is_token(header.first) && is_one_line(header.second), "headers",
            "has " + name + ", whose name or value no header can have");
    require(!std::ranges::contains(reserved, text::lower(header.first)), "headers",
            "has " + name + ", which the point sets; see content_type");
    require.readable("headers", [&] { return io::Stencil(header.second); });
  }
}

Drivers make_client(ClientOptions options, Mode mode) {
  options.method = text::upper(options.method);
  std::vector<Problem> problems;
  const Requirements require(problems);
  Url url("https://localhost");  // So that the rest is checked even if the URL is wrong.
  require.readable("url", [&] { url = Url(options.url); });
  const tcp::Options connection{
      .address = url.address,
      .tls = url.is_secure && !options.tls ? tls::client() : options.tls,
      .ack = tcp::Ack::none,
      .max_frame = std::clamp<std::size_t>(options.max_body, 1, max_message_bytes),
      .connect_timeout = options.connect_timeout,
      .retry = options.retry,
      .reply_timeout = options.reply_timeout,
      .connections = options.connections,
      .order_key = options.order_key,
      .send_retry = options.send_retry,
      .on_exhausted = options.on_exhausted};
  check_shared(options, require);
  check_headers(options, require);
  require(mode == Mode::output || mode == Mode::out_in, "mode",
          "must be output or out-in for an http-client");
  require(
      std::ranges::all_of(options.also_retry, [](int code) { return code >= 300 && code < 600; }),
      "also_retry", "must be statuses from 300 to 599");
  require(url.is_secure || !options.tls, "tls", "needs a url that begins with https://");
  require(is_token(options.method) && options.method != "HEAD" && options.method != "CONNECT",
          "method", R"(must be one such as "POST", and not HEAD or CONNECT)");

  Drivers drivers = tcp::client(connection)(mode);
  drivers.problems.insert(drivers.problems.begin(), problems.begin(), problems.end());
  add_identity(drivers.identity, {options.url, options.method, authorization(options.credentials),
                                  options.content_type});
  for (const auto& [name, value] : options.headers) add_identity(drivers.identity, {name, value});
  for (const int code : options.also_retry) drivers.identity += " " + std::to_string(code);
  drivers.make_output = [=](Output& output, InputDriver* /*input*/) {
    return Spread::make(options.connections, options.order_key, [&] {
      return std::make_unique<Client>(output, mode, options, connection);
    });
  };
  return drivers;
}

}  // namespace

PointType server(ServerOptions options) { return std::bind_front(make_server, std::move(options)); }
PointType client(ClientOptions options) { return std::bind_front(make_client, std::move(options)); }

}  // namespace segue::http
