#include "tools/web/server.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <thread>

#include "io/tls/context.hpp"

namespace segue::web {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace wire = boost::beast::http;
using Protocol = asio::generic::stream_protocol;
using Moment = std::chrono::steady_clock::time_point;

constexpr std::size_t most_connections = 128;
constexpr std::size_t buffer_bytes = std::size_t{64} << 10;
constexpr std::uint32_t header_bytes = std::uint32_t{16} << 10;

/// For a handshake, a header or an idle spell. A body gets more, by its size.
constexpr auto patience = 15s;
constexpr std::uint64_t slowest_bytes_per_second = std::uint64_t{128} << 10;

/// Workers come first, whatever arrives from the network.
constexpr int niceness = 10;

Moment deadline_for(std::uint64_t bytes) noexcept {
  return std::chrono::steady_clock::now() + patience +
         std::chrono::seconds(bytes / slowest_bytes_per_second);
}

}  // namespace

/// One connection, with the thread that serves it.
class Visit {
 public:
  Visit(Protocol::socket socket, const Site& site, std::shared_ptr<asio::ssl::context> tls)
      : socket_(std::move(socket)), site_(site), tls_(std::move(tls)) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { shutdown(socket_.native_handle(), SHUT_RDWR); }

  /// The latest of all while a request is being answered, and the earliest once it is over.
  [[nodiscard]] Moment deadline() const noexcept { return deadline_; }

 private:
  void run() noexcept {
    try {
      buffer_.reserve(buffer_bytes);
      if (tls_) {
        asio::ssl::stream<Protocol::socket&> stream(socket_, *tls_);
        stream.handshake(asio::ssl::stream_base::server);
        while (exchange(stream)) deadline_ = deadline_for(0);
        deadline_ = std::chrono::steady_clock::now() + 1s;
        stream.shutdown();
      } else {
        while (exchange(socket_)) deadline_ = deadline_for(0);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the peer has gone
    }
    linger();
    deadline_ = Moment::min();
  }

  /// Closing on unread bytes would reset the connection, and take the last answer with it.
  void linger() noexcept {
    deadline_ = std::chrono::steady_clock::now() + 1s;
    shutdown(socket_.native_handle(), SHUT_WR);
    std::array<char, 4096> unread{};
    for (int left = 1024; left > 0; --left) {
      if (recv(socket_.native_handle(), unread.data(), unread.size(), 0) <= 0) break;
    }
  }

  /// Returns whether there may be another.
  template <class Stream>
  bool exchange(Stream& stream) {
    wire::request_parser<wire::string_body> parser;
    parser.header_limit(header_bytes);
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    boost::system::error_code error;
    wire::read_header(stream, buffer_, parser, error);
    if (error == wire::error::header_limit) return refuse(stream, 431, "the header is too large");
    if (error) return is_malformed(error) && refuse(stream, 400, "this is not HTTP");

    Request request = head_of(parser.get());
    const std::uint64_t limit = site_.body_limit(request);
    const std::uint64_t length = parser.chunked() ? limit : parser.content_length().value_or(0);
    if (length <= limit) {
      parser.body_limit(limit);
      deadline_ = deadline_for(length);
      wire::read(stream, buffer_, parser, error);
    }
    if (length > limit || error == wire::error::body_limit) {
      return refuse(stream, 413, "this request may have a body of " + text::size(limit));
    }
    if (error) return is_malformed(error) && refuse(stream, 400, "the body is malformed");

    request.body = std::move(parser.get().body());
    deadline_ = Moment::max();
    send(stream, site_.answer(request), parser.get());
    return parser.keep_alive();
  }

  static bool is_malformed(const boost::system::error_code& error) {
    return error.category() == make_error_code(wire::error::bad_method).category() &&
           error != wire::error::end_of_stream && error != wire::error::partial_message;
  }

  Request head_of(const wire::request<wire::string_body>& asked) {
    const std::string target(asked.target());
    const bool is_head = asked.method() == wire::verb::head;
    Request request{is_head ? "GET" : std::string(asked.method_string()),
                    target.substr(0, target.find('?'))};
    for (const auto& field : asked)
      request.headers.emplace_back(field.name_string(), field.value());
    if (const auto peer = io::Address::peer_of(socket_.native_handle()); peer.family() != AF_UNIX) {
      const std::string with_port = peer.to_string();
      request.peer = with_port.substr(0, with_port.rfind(':'));
    }
    return request;
  }

  template <class Stream>
  bool refuse(Stream& stream, unsigned status, const std::string& why) {
    wire::request<wire::string_body> last;
    last.keep_alive(false);
    send(stream, site_.refuse(status, why), last);
    return false;
  }

  template <class Stream>
  void send(Stream& stream, Response answer, const wire::request<wire::string_body>& asked) {
    deadline_ = deadline_for(answer.body.size());
    wire::response<wire::string_body> response;
    response.result(answer.status);
    response.set(wire::field::content_type, answer.type);
    for (const auto& [name, value] : answer.headers) response.insert(name, value);
    response.keep_alive(asked.keep_alive());
    response.content_length(answer.body.size());
    if (asked.method() != wire::verb::head) response.body() = std::move(answer.body);
    wire::write(stream, response);
  }

  Protocol::socket socket_;
  const Site& site_;
  const std::shared_ptr<asio::ssl::context> tls_;
  boost::beast::flat_buffer buffer_{buffer_bytes};
  std::atomic<Moment> deadline_ = deadline_for(0);
  std::jthread thread_{[this] { run(); }};
};

class Server::State {
 public:
  State(const io::Address& address, Site site, std::optional<tls::Options> certificate)
      : site_(std::move(site)), certificate_(std::move(certificate)) {
    renew_certificate();
    const Protocol::endpoint endpoint(address.data(), address.size());
    acceptor_.open(endpoint.protocol());
    if (address.family() == AF_UNIX) {
      fchmod(acceptor_.native_handle(), S_IRUSR | S_IWUSR);  // The file takes this when bound.
    } else {
      acceptor_.set_option(asio::socket_base::reuse_address(true));
      acceptor_.set_option(asio::ip::tcp::no_delay(true));
    }
    acceptor_.bind(endpoint);
    acceptor_.listen();
    acceptor_.non_blocking(true);
    address_ = io::Address::local_of(acceptor_.native_handle());
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  [[nodiscard]] const io::Address& address() const noexcept { return address_; }

  void renew_certificate() {
    if (!certificate_) return;
    auto renewed = std::make_shared<asio::ssl::context>(
        tls::make_context(*certificate_, tcp::Side::server).release());
    const std::scoped_lock lock(tls_mutex_);
    tls_ = std::move(renewed);
  }

 private:
  void run(const std::stop_token& stop) {
    if (address_.family() != AF_UNIX) std::ignore = nice(niceness);  // Of this thread and its own.
    pollfd listener{.fd = acceptor_.native_handle(), .events = POLLIN, .revents = 0};
    const std::stop_callback wake(stop, [number = listener.fd] { shutdown(number, SHUT_RDWR); });
    while (!stop.stop_requested()) {
      const bool has_visitor = poll(&listener, 1, visits_.empty() ? -1 : 500) > 0;
      const Moment now = std::chrono::steady_clock::now();
      std::erase_if(visits_, [now](const Visit& visit) { return visit.deadline() < now; });
      try {
        if (has_visitor) admit(acceptor_.accept());
      } catch (const std::exception&) {
        // Out of descriptors, it would fail again at once.
        if (!stop.stop_requested()) std::this_thread::sleep_for(100ms);
      }
    }
  }

  /// Whoever has dawdled longest makes room, so that slow clients cannot lock others out.
  void admit(Protocol::socket socket) {
    if (visits_.size() == most_connections) {
      const auto slowest = std::ranges::min_element(visits_, {}, &Visit::deadline);
      if (slowest->deadline() == Moment::max()) return;
      visits_.erase(slowest);
    }
    const std::scoped_lock lock(tls_mutex_);
    visits_.emplace_back(std::move(socket), site_, tls_);
  }

  const Site site_;
  const std::optional<tls::Options> certificate_;
  std::mutex tls_mutex_;
  std::shared_ptr<asio::ssl::context> tls_;
  asio::io_context context_;
  asio::basic_socket_acceptor<Protocol> acceptor_{context_};
  io::Address address_;
  std::list<Visit> visits_;
  std::jthread thread_;
};

Server::Server(const io::Address& address, Site site, std::optional<tls::Options> certificate)
    : state_(std::make_unique<State>(address, std::move(site), std::move(certificate))) {}

Server::~Server() = default;

io::Address Server::address() const { return state_->address(); }
void Server::renew_certificate() { state_->renew_certificate(); }

}  // namespace segue::web
