#include "io/http/service.hpp"

#include <openssl/crypto.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "io/http/fields.hpp"
#include "io/http/reader.hpp"
#include "io/tcp/inbound.hpp"

namespace segue::http {
namespace {

/// The path and the query of a request, which a proxy may send with a scheme and a host.
std::pair<std::string_view, std::string_view> split_target(std::string_view target) noexcept {
  const std::size_t mark = std::min(target.find('?'), target.size());
  std::string_view before = target.substr(0, mark);
  if (const std::size_t scheme = before.find("://");
      !before.starts_with('/') && scheme != std::string_view::npos) {
    const std::size_t slash = before.find('/', scheme + 3);
    before = slash == std::string_view::npos ? "/" : before.substr(slash);
  }
  return {before, target.substr(std::min(mark + 1, target.size()))};
}

bool is_within(std::string_view asked, std::string_view own) noexcept {
  return asked.starts_with(own) &&
         (own.ends_with('/') || asked.size() == own.size() || asked[own.size()] == '/');
}

/// What the connections of a server share.
class Service {
 public:
  Service(Input& input, ServerOptions options) : input_(input), options_(std::move(options)) {
    for (const std::string& name : options_.headers)
      headers_.emplace_back(name, Key("http:" + name));
    for (const std::string& name : options_.methods)
      methods_ += (methods_.empty() ? "" : ", ") + name;
  }

  [[nodiscard]] Input& input() const noexcept { return input_; }
  [[nodiscard]] const ServerOptions& options() const noexcept { return options_; }

  /// Credentials come first, so that a stranger learns nothing of the rest.
  [[nodiscard]] Fault judge(const Head& head) const {
    if (!is_authorised(head["Authorization"])) return {401, "its credentials are missing or wrong"};
    const std::string_view asked = split_target(head.target).first;
    if (!is_within(asked, options_.path)) return {404, "there is nothing at " + text::quote(asked)};
    if (!std::ranges::contains(options_.methods, head.method)) {
      return {405, text::join("its method is ", text::quote(head.method), ", not ", methods_)};
    }
    // Whatever body follows would be taken for the next request, after a 200 for this one.
    if (!head.has_length &&
        (head.method == "POST" || head.method == "PUT" || head.method == "PATCH"))
      return {411, "it has no Content-Length"};
    const auto coding = head.other_than("Content-Encoding", "identity");
    return coding ? Fault{415, "its Content-Encoding is " + text::quote(*coding)} : Fault();
  }

  [[nodiscard]] Message make_message(const Head& head, std::string_view body) const {
    Message message = input_.worker().create(body);
    const auto [asked, after] = split_target(head.target);
    message.add(method_key_, head.method);
    message.add(path_key_, asked);
    if (!after.empty()) message.add(query_key_, after);
    set_type(message, head["Content-Type"]);
    for (const auto& header : headers_) {
      head.each(header.first, [&](std::string_view value) { message.add(header.second, value); });
    }
    return message;
  }

  /// Zero if the property holds none that can end an exchange.
  [[nodiscard]] unsigned status_of(const Message& reply) const noexcept {
    const std::string_view digits = reply.get(status_key_).value_or("200");
    unsigned code = 0;
    const bool is_number = std::from_chars(digits.begin(), digits.end(), code).ptr == digits.end();
    return is_number && code >= 200 && code < 600 ? code : 0;
  }

  /// The first lines of a response, which last until the next call.
  std::string& begin(unsigned code, std::string_view connection) {
    const WallTime now(std::chrono::nanoseconds(input_.worker().arrival_ns()));
    if (const WallTime second = floor<std::chrono::seconds>(now);
        std::exchange(dated_, second) != second)
      date_ = date_of(now);
    lines_.assign("HTTP/1.1 ").append(std::to_string(code)).append(" ").append(reason_for(code));
    return lines_.append("\r\nDate: ").append(date_).append("\r\n").append(connection);
  }

  std::string& explain(const Fault& fault, std::string_view connection, bool has_body) {
    begin(fault.status, connection);
    if (fault.status == 405) lines_ += "Allow: " + methods_ + "\r\n";
    if (fault.status == 401) {
      lines_ += text::join("WWW-Authenticate: ", scheme(), "realm=\"Segue\"\r\n");
    }
    return lines_ += text::join(
               "Content-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\nContent-Length: ",
               fault.why.size() + 1, "\r\n\r\n", has_body ? fault.why + "\n" : "");
  }

  /// Whoever can connect can be refused, and must not fill the log that way.
  bool may_complain() noexcept { return complaints_.try_begin(input_.worker().clock()); }

 private:
  [[nodiscard]] std::string_view scheme() const noexcept {
    return std::string_view(authorization_).substr(0, authorization_.find(' ') + 1);
  }

  [[nodiscard]] bool is_authorised(std::string_view shown) const noexcept {
    if (authorization_.empty()) return true;
    if (!text::equal_but_for_case(shown.substr(0, scheme().size()), scheme())) return false;
    const std::string_view secret = std::string_view(authorization_).substr(scheme().size());
    shown = text::trim(shown.substr(scheme().size()));
    return shown.size() == secret.size() &&
           CRYPTO_memcmp(shown.begin(), secret.begin(), secret.size()) == 0;
  }

  Input& input_;
  const ServerOptions options_;
  const std::string authorization_ = authorization(options_.credentials);
  const Key method_key_{method};
  const Key path_key_{path};
  const Key query_key_{query};
  const Key status_key_{status};
  std::vector<std::pair<std::string, Key>> headers_;
  std::string methods_;
  std::string lines_;
  std::string date_;
  WallTime dated_;
  QuietPeriod complaints_{std::chrono::seconds(1)};
};

/// One connection's requests. Each is judged by its head, so that no stranger's body is kept.
class Exchanges final : public tcp::Dialect {
 public:
  explicit Exchanges(std::shared_ptr<Service> service)
      : service_(std::move(service)),
        reader_(Reader::Reads::requests, service_->options().max_body) {}

  io::Cut cut(std::string_view bytes, std::size_t searched) override {
    const bool was_judged = searched > 0 && reader_.has_head();
    const io::Cut cut = reader_.cut(bytes, searched);
    fault_ = reader_.has_head() && !was_judged ? service_->judge(reader_.head()) : Fault();
    if (fault_.status == 0 && cut.kind == io::Cut::Kind::unfit) fault_ = reader_.fault();
    return fault_.status == 0 ? cut : io::Cut{io::Cut::Kind::unfit};
  }

  void admit(Input::Admission& gate, std::string_view body, tcp::Inbound& peer) override {
    const Head& head = reader_.head();
    has_encouraged_ = false;
    connection_ = head.is_old ? keep_alive : "";
    if (!head.keeps_alive) {
      connection_ = close;
      peer.take_no_more();
    }
    if (!peer.has_room_for(body.size())) [[unlikely]] {
      return answer(peer,
                    service_->explain({507, "the disk has no room for it"}, connection_, true));
    }
    Message message = service_->make_message(head, body);
    if (!service_->input().also_sends()) {
      answer(peer, service_->begin(200, connection_)
                       .append("Segue-Message-Id: ")
                       .append(std::to_string(message.id()))
                       .append("\r\nContent-Length: 0\r\n\r\n"));
    }
    peer.admit(gate, std::move(message));
    reader_.release();
  }

  std::string refuse(std::string_view /*beginning*/, tcp::Inbound& peer) override {
    answer(peer, service_->explain(fault_, close,
                                   !reader_.has_head() || reader_.head().method != "HEAD"));
    if (!service_->may_complain()) return "";
    return text::join("sent a request that was answered ", fault_.status, ", as ", fault_.why);
  }

  void on_unfinished(tcp::Inbound& peer) override {
    if (reader_.has_head() && !reader_.head().is_old &&
        text::equal_but_for_case(reader_.head()["Expect"], "100-continue") &&
        !std::exchange(has_encouraged_, true)) {
      answer(peer, "HTTP/1.1 100 Continue\r\n\r\n");
    }
  }

  const char* reply(const Message& message, io::SendQueue& out) override {
    const unsigned code = service_->status_of(message);
    if (code == 0) return "the property http:Status is not a number from 200 to 599";
    std::string& lines = service_->begin(code, connection_);
    if (code != 204 && code != 304)
      return send(lines, message, service_->options().content_type, out);
    out.append(lines.append("\r\n"));
    return nullptr;
  }

  void on_no_reply(tcp::Inbound& peer) override {
    peer.socket().write().append(service_->explain(
        {504, "no reply came in time; the request may yet be acted on"}, connection_, true));
  }

 private:
  static constexpr std::string_view close = "Connection: close\r\n";
  static constexpr std::string_view keep_alive = "Connection: keep-alive\r\n";

  static void answer(tcp::Inbound& peer, std::string_view response) {
    response.copy(peer.answer(response.size()), response.size());
  }

  const std::shared_ptr<Service> service_;
  Reader reader_;
  Fault fault_;
  std::string_view connection_;  // The field for the request that was admitted last.
  bool has_encouraged_ = false;
};

}  // namespace

tcp::Dialect::Supply serve(Input& input, ServerOptions options) {
  return [service = std::make_shared<Service>(input, std::move(options))] {
    return std::make_shared<Exchanges>(service);
  };
}

}  // namespace segue::http
