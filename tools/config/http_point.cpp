#include <segue/http.hpp>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

template <class Options>
void read_http_basics(Table& table, Options& options) {
  read_secret(table, "token", options.credentials.token);
  read_secret(table, "username", options.credentials.username);
  read_secret(table, "password", options.credentials.password);
  table.read("connect_timeout", options.connect_timeout);
  read_retry(table, "retry", options.retry);
  table.read_size("max_body", options.max_body);
}

}  // namespace

Declaration& read_http_server(Table& table, Locker& locker, const PointBasics& basics) {
  http::ServerOptions options;
  read_http_basics(table, options);
  table.read("address", options.address);
  if (const auto security = read_tls(table, tcp::Side::server))
    options.tls = tls::server(*security);
  read_allow(table, options.allow);
  table.read("max_connections", options.max_connections);
  table.read("path", options.path);
  table.read("methods", options.methods);
  table.read("headers", options.headers);
  table.read("request_timeout", options.request_timeout);
  if (basics.mode == Mode::input) {
    for (const char* key : {"reply_timeout", "content_type"})
      table.forbid(key, "is for in-out mode");
  } else {
    table.read("reply_timeout", options.reply_timeout);
    table.read("content_type", options.content_type);
  }
  return declare(table, locker, basics, http::server(std::move(options)));
}

Declaration& read_http_client(Table& table, Locker& locker, const PointBasics& basics) {
  http::ClientOptions options;
  read_http_basics(table, options);
  table.read("url", options.url);
  if (const auto security = read_tls(table, tcp::Side::client))
    options.tls = tls::client(*security);
  table.read("method", options.method);
  table.read_table("headers", [&options](Table& headers) {
    headers.read_entries(
        [&options](const std::string& name, const std::vector<std::string>& values) {
          for (const std::string& value : values) options.headers.emplace_back(name, value);
        },
        [&headers](const std::string& name, Table& inner) {
          headers.complain(name, R"(a header is text, such as "{Patient}" for a property)");
          inner.skip_the_rest();
        });
  });
  table.read("content_type", options.content_type);
  table.read("connections", options.connections);
  table.read("order_key", options.order_key);
  table.read("reply_timeout", options.reply_timeout);
  table.read("also_retry", options.also_retry);
  read_refusals(table, options.send_retry, options.on_exhausted);
  return declare(table, locker, basics, http::client(std::move(options)));
}

}  // namespace segue::config
