#include "tools/config/readers.hpp"

namespace segue::config {

// `tls = true` is all that a client needs for a server with a public certificate.
std::optional<tls::Options> read_tls(Table& table, tcp::Side side) {
  tls::Options options;
  if (bool is_on = false; !table.has_table("tls")) {
    return table.read("tls", is_on) && is_on ? std::optional(options) : std::nullopt;
  }
  table.read_table("tls", [&](Table& inner) {
    inner.read("certificate", options.certificate);
    inner.read("private_key", options.private_key);
    inner.read("trust", options.trust);
    inner.read("server_name", options.server_name);
    if (side == tcp::Side::server)
      return inner.forbid("verify", "is for a client; with trust, a server requires certificates");
    inner.read("verify", options.verify);
  });
  return options;
}

// An empty list, as from a template, must not let everyone in.
void read_allow(Table& table, std::vector<std::string>& allow) {
  if (table.read("allow", allow) && allow.empty())
    table.complain("allow", "allow is empty; leave it out to let anyone connect");
}

void read_refusals(Table& table, RetryOptions& send_retry, tcp::Exhausted& on_exhausted) {
  read_retry(table, "send_retry", send_retry);
  table.read("on_exhausted", on_exhausted,
             {{"stop", tcp::Exhausted::stop}, {"error-queue", tcp::Exhausted::error_queue}});
}

void read_secret(Table& table, std::string_view key, std::string& secret) {
  if (table.read(key, secret) && secret.empty())
    table.complain(key, std::string(key) + " is empty; leave it out to do without");
}

}  // namespace segue::config
