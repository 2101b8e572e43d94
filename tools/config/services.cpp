#include "tools/config/services.hpp"

#include <netinet/in.h>

#include <stdexcept>

#include "io/tcp/resolver.hpp"
#include "io/tls/context.hpp"
#include "tools/config/readers.hpp"
#include "tools/notify/webhook.hpp"

namespace segue::config {
namespace {

bool is_loopback(const io::Address& address) noexcept {
  if (address.family() == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address.data())->sin6_addr);
  }
  const in_addr& host = reinterpret_cast<const sockaddr_in*>(address.data())->sin_addr;
  return ntohl(host.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

std::optional<io::Address> read_listening_address(Table& table) {
  std::string written;
  table.require("address");
  if (!table.read("address", written)) return std::nullopt;
  const auto name = tcp::HostAndPort::parse(written);
  const tcp::Resolution found =
      name ? tcp::resolve(*name) : tcp::Resolution{.error = "it must be host:port"};
  if (!found.addresses.empty()) return found.addresses[0];
  table.complain("address",
                 text::join("cannot listen on ", text::quote(written), ": ", found.error));
  return std::nullopt;
}

void read_certificate(Table& table, Console& console) {
  tls::Options files;
  const bool has_chain = table.read("certificate", files.certificate);
  if (!table.read("private_key", files.private_key) && !has_chain) return;
  console.certificate = files;
  try {
    console.expiry = tls::expiry_of(*tls::make_context(files, tcp::Side::server));
  } catch (const std::runtime_error& error) {
    table.complain(has_chain ? "certificate" : "private_key", error.what());
  }
}

}  // namespace

std::optional<Console> read_console(Table& table) {
  const std::optional<io::Address> address = read_listening_address(table);
  Console console{address.value_or(io::Address())};
  read_certificate(table, console);
  if (!address) return std::nullopt;
  if (!console.certificate && !is_loopback(*address)) {
    table.complain("address",
                   "an address beyond loopback needs TLS, or passwords and messages would cross "
                   "the network in the clear; set certificate and private_key");
  }
  return console;
}

Webhook read_webhook(Table& table) {
  Webhook webhook;
  if (table.read("webhook", webhook.url) && !notify::is_web_address(webhook.url)) {
    table.complain("webhook", "webhook must be a URL that begins with https:// or http://");
  }
  if (table.read("webhook_token", webhook.token) &&
      text::printable(webhook.token) != webhook.token) {
    table.complain("webhook_token", "webhook_token holds a control character");
  }
  return webhook;
}

void read_thresholds(Table& table, Thresholds& thresholds) {
  table.read("idle", thresholds.idle);
  table.read("unconnected", thresholds.unconnected);
  table.read("queue_size", thresholds.queue_size);
  table.read("queue_age", thresholds.queue_age);
  table.read("certificate", thresholds.certificate);
}

}  // namespace segue::config
