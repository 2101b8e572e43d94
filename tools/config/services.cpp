#include "tools/config/services.hpp"

#include <netinet/in.h>
#include <unistd.h>

#include <system_error>

#include "io/tcp/resolver.hpp"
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

bool read_pem_path(Table& table, std::string_view key, std::filesystem::path& file) {
  std::string written;
  table.require(key);
  if (!table.read(key, written)) return false;
  file = table.path_of(written);
  if (::access(file.c_str(), R_OK) == 0) return true;
  const std::string why = std::generic_category().message(errno);
  table.complain(key, text::join("cannot read ", text::quote(written), ": ", why));
  return false;
}

std::optional<http::Certificate> read_certificate(Table& table) {
  if (!table.has("certificate") && !table.has("private_key")) {
    // So that a misspelling of one is recognised.
    for (const char* key : {"certificate", "private_key"}) std::ignore = table.table(key);
    return std::nullopt;
  }
  http::Certificate certificate;
  const bool has_chain = read_pem_path(table, "certificate", certificate.chain);
  const bool has_key = read_pem_path(table, "private_key", certificate.private_key);
  try {
    if (has_chain && has_key) http::require_usable(certificate);
  } catch (const std::runtime_error& error) {
    table.complain("certificate", error.what());
  }
  return certificate;
}

}  // namespace

std::optional<Console> read_console(Table& table) {
  const std::optional<io::Address> address = read_listening_address(table);
  std::optional<http::Certificate> certificate = read_certificate(table);
  if (!address) return std::nullopt;
  if (!certificate && !is_loopback(*address)) {
    table.complain("address",
                   "an address beyond loopback needs TLS, or passwords and messages would cross "
                   "the network in the clear; set certificate and private_key");
  }
  return Console{*address, std::move(certificate)};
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
}

}  // namespace segue::config
