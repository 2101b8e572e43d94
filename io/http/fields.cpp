#include "io/http/fields.hpp"

#include <openssl/evp.h>
#include <boost/beast/http/rfc7230.hpp>
#include <boost/beast/http/status.hpp>

#include <algorithm>
#include <charconv>
#include <format>
#include <sstream>

#include <segue/text.hpp>

namespace segue::http {
namespace {

Key type_key() {
  static const Key key(content_type);
  return key;
}

}  // namespace

bool is_token(std::string_view text) noexcept {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return letter > ' ' && letter < '\x7F' &&
           !std::string_view("\"(),/:;<=>?@[\\]{}").contains(letter);
  });
}

bool is_one_line(std::string_view text) noexcept {
  return std::ranges::none_of(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; });
}

std::string authorization(const Credentials& credentials) {
  if (!credentials.token.empty()) return "Bearer " + credentials.token;
  if (credentials.username.empty()) return "";
  const std::string pair = credentials.username + ":" + credentials.password;
  std::string encoded((pair.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                  reinterpret_cast<const unsigned char*>(pair.data()),
                  static_cast<int>(pair.size()));
  return "Basic " + encoded;
}

std::string_view reason_for(unsigned code) noexcept {
  const auto known = boost::beast::http::int_to_status(code);
  if (known == boost::beast::http::status::unknown) return "";
  const auto reason = obsolete_reason(known);
  return {reason.data(), reason.size()};
}

std::string date_of(WallTime time) {
  return std::format("{:%a, %d %b %Y %T} GMT", floor<std::chrono::seconds>(time));
}

std::chrono::nanoseconds delay_of(std::string_view retry_after, WallTime now) {
  constexpr std::int64_t longest_s = 3600;
  std::int64_t seconds = longest_s;  // Left so by a number that is out of range.
  if (std::from_chars(retry_after.begin(), retry_after.end(), seconds).ec ==
      std::errc::invalid_argument) {
    std::chrono::sys_seconds then;
    std::istringstream date{std::string(retry_after)};
    date.imbue(std::locale::classic());
    date >> std::chrono::parse("%a, %d %b %Y %T GMT", then);
    seconds = date ? (then - floor<std::chrono::seconds>(now)).count() : 0;
  }
  return std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, longest_s));
}

void set_type(Message& message, std::string_view type) {
  type.empty() ? message.erase(type_key()) : message.set(type_key(), type);
  message.erase(assumed_charset);
  const std::string_view rest = type.substr(std::min(type.find(';'), type.size()));
  for (const auto& [name, value] : boost::beast::http::param_list({rest.data(), rest.size()})) {
    if (boost::beast::iequals(name, "charset") && !value.empty())
      message.set(assumed_charset, {value.data(), value.size()});
  }
}

const char* send(std::string& head, const Message& message, std::string_view fixed_type,
                 io::SendQueue& out) {
  const std::string_view type = fixed_type.empty()
                                    ? message.get(type_key()).value_or("application/octet-stream")
                                    : fixed_type;
  if (!is_one_line(type)) return "the property http:ContentType has a control character";
  head.append("Segue-Message-Id: ").append(std::to_string(message.id()));
  head.append("\r\nContent-Type: ").append(type);
  head.append("\r\nContent-Length: ")
      .append(std::to_string(message.body().size()))
      .append("\r\n\r\n");
  out.append(head);
  message.body().size() < io::tuning::gather_bytes ? out.append(message.body())
                                                   : out.refer_to(message);
  return nullptr;
}

}  // namespace segue::http
