#include "io/http/requests.hpp"

#include <algorithm>
#include <stdexcept>

#include <segue/text.hpp>

#include "io/formats/percent.hpp"
#include "io/http/fields.hpp"
#include "io/tcp/resolver.hpp"

namespace segue::http {
namespace {

bool is_printable(std::string_view text) noexcept {
  return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter < '\x7F'; });
}

// Servers take these for steps in the path even when they are encoded.
void add_to_url(std::string& out, std::string_view value) {
  if (value == "." || value == "..") throw std::runtime_error("a property in the URL is only dots");
  io::percent::encode(out, value);
}

void add_to_header(std::string& out, std::string_view value) {
  if (!is_one_line(value))
    throw std::runtime_error("a property in a header has a control character");
  out += value;
}

}  // namespace

// No complaint quotes the URL, which may hold a secret.
Url::Url(std::string_view url) {
  url = text::trim(url.substr(0, url.find('#')));
  const std::string scheme = text::lower(url.substr(0, url.find("//") + 2));
  is_secure = scheme == "https://";
  if (!is_secure && scheme != "http://")
    throw std::invalid_argument("must begin with http:// or https://");
  url.remove_prefix(scheme.size());
  host = url.substr(0, url.find_first_of("/?"));
  target = url.substr(host.size());
  if (!target.starts_with('/')) target.insert(0, "/");
  if (host.contains('@'))
    throw std::invalid_argument("may not hold credentials; set username and password");
  const bool has_port = !host.ends_with(']') && host.contains(':');
  address = has_port ? host : text::join(host, ":", is_secure ? 443 : 80);
  const std::optional<tcp::HostAndPort> name = tcp::HostAndPort::parse(address);
  if (!name || name->port == 0 || !is_printable(host) ||
      host.find_first_of("{}") != std::string::npos) {
    throw std::invalid_argument("needs a fixed host, and any port must be from 1 to 65535");
  }
  if (!is_printable(io::Stencil(target).fixed_text())) {
    throw std::invalid_argument(
        "has a blank or a character beyond ASCII; write it as %20 or the like");
  }
}

Requests::Requests(const ClientOptions& options)
    : method_(options.method + " "),
      type_(options.content_type),
      target_(Url(options.url).target),
      fixed_lines_(" HTTP/1.1\r\n") {
  const auto add_unless_given = [&](std::string_view name, const std::string& value) {
    const auto is_it = [name](const auto& header) {
      return text::equal_but_for_case(header.first, name);
    };
    if (!value.empty() && std::ranges::none_of(options.headers, is_it))
      fixed_lines_ += text::join(name, ": ", value, "\r\n");
  };
  add_unless_given("Host", Url(options.url).host);
  add_unless_given("User-Agent", "Segue");
  add_unless_given("Accept-Encoding", "identity");
  add_unless_given("Authorization", authorization(options.credentials));
  for (const auto& [name, value] : options.headers) headers_.emplace_back(name + ": ", value);
}

void Requests::write(const Message& message, io::SendQueue& out) {
  head_ = method_;
  target_.fill(head_, message, add_to_url, "the URL");
  head_ += fixed_lines_;
  for (const auto& [name, value] : headers_) {
    value.fill(head_ += name, message, add_to_header, "a header");
    head_ += "\r\n";
  }
  if (const char* obstacle = send(head_, message, type_, out)) throw std::runtime_error(obstacle);
}

}  // namespace segue::http
