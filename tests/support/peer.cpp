#include "tests/support/peer.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <stdexcept>
#include <system_error>

#include <segue/text.hpp>

#include "io/reactor/reactor.hpp"
#include "io/tcp/resolver.hpp"

namespace segue::test {
namespace {

bool is_ready(const io::Descriptor& socket, short event, std::chrono::milliseconds timeout) {
  pollfd watched{.fd = socket.get(), .events = event, .revents = 0};
  return poll(&watched, 1, static_cast<int>(timeout.count())) > 0;
}

void require(bool holds, const char* what) {
  if (!holds) throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace

std::string hl7_message(const std::string& control_id, const std::string& after_version) {
  return text::join("MSH|^~\\&|LAB|NORTH|EHR|MAIN|20270101||ORU^R01|", control_id, "|P|2.5",
                    after_version, "\rPID|1\r");
}

std::string hl7_ack(const std::string& code, const std::string& control_id) {
  return mllp(text::join("MSH|^~\\&|EHR|MAIN|LAB|NORTH|20270101||ACK|1|P|2.5\rMSA|", code, "|",
                         control_id, "\r"));
}

Peer::Peer(io::Descriptor socket) : socket_(std::move(socket)) {
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Peer Peer::connect(std::uint16_t port, const char* host) {
  const io::Address address = tcp::resolve({host, port}).addresses.at(0);
  io::Descriptor socket(::socket(address.family(), SOCK_STREAM, 0));
  require(::connect(socket.get(), address.data(), address.size()) == 0, "connect");
  return Peer(std::move(socket));
}

void Peer::send(std::string_view bytes) const {
  require(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes),
          "send");
}

std::size_t Peer::send_until_refused(std::string_view bytes) const {
  std::size_t sent = 0;
  while (sent < bytes.size() && is_ready(socket_, POLLOUT, 1s)) {
    const ssize_t taken =
        ::send(socket_.get(), &bytes[sent], bytes.size() - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (taken < 0) break;
    sent += static_cast<std::size_t>(taken);
  }
  return sent;
}

std::optional<std::string> Peer::read_until(std::string_view end,
                                            std::chrono::milliseconds timeout) {
  std::size_t found = unread_.find(end);
  while (found == std::string::npos) {
    if (!is_ready(socket_, POLLIN, timeout)) return std::nullopt;
    std::array<char, 1U << 16U> buffer{};
    const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
    ended_ = size <= 0;
    if (ended_) return std::nullopt;
    const std::size_t searched = unread_.size() - std::min(unread_.size(), end.size());
    found = unread_.append(buffer.data(), static_cast<std::size_t>(size)).find(end, searched);
  }
  std::string bytes = unread_.substr(0, found);
  unread_.erase(0, found + end.size());
  return bytes;
}

std::optional<std::string> Peer::frame(std::chrono::milliseconds timeout) {
  const std::optional<std::string> bytes = read_until("\x1C\r", timeout);
  if (!bytes) return std::nullopt;
  EXPECT_TRUE(bytes->starts_with('\x0B'));
  return bytes->substr(1);
}

std::string Peer::msa() {
  const std::string reply = frame().value_or("\rMSA did not come");
  const std::size_t start = reply.find("\rMSA") + 1;
  return reply.substr(start, reply.find('\r', start) - start);
}

bool Peer::is_closed_by_engine() { return !read_until("never sent") && ended_; }

void Peer::shut_down_sending() const { shutdown(socket_.get(), SHUT_WR); }

void Peer::reset() {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  setsockopt(socket_.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  close();
}

Receiver::Receiver() : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  const io::Address address = tcp::resolve({"127.0.0.1", 0}).addresses.at(0);
  require(socket_ && bind(socket_.get(), address.data(), address.size()) == 0, "bind");
}

std::uint16_t Receiver::port() const { return io::Address::local_of(socket_.get()).port(); }
std::string Receiver::address() const { return text::join("127.0.0.1:", port()); }
void Receiver::listen() const { require(::listen(socket_.get(), 16) == 0, "listen"); }

Peer Receiver::accept() {
  if (!is_ready(socket_, POLLIN, 20s)) throw std::runtime_error("the engine did not connect");
  return Peer(io::Descriptor(::accept(socket_.get(), nullptr, nullptr)));
}

void Wired::SetUp() {
  try {
    const io::Descriptor wake(eventfd(0, 0));
    if (GetParam() == io::Backend::uring) io::make_uring_reactor({}, wake.get());
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::operation_not_permitted ||
        error.code() == std::errc::function_not_supported) {
      GTEST_SKIP() << "this machine refuses io_uring";
    }
    throw;
  }
}

void Wired::start(io::ReactorOptions reactor) {
  reactor.backend = GetParam();
  const auto on_event = [this](const Event& event) {
    const std::scoped_lock lock(log_mutex_);
    log_ += event.text + "\n";
  };
  engine_.emplace(std::move(topology), EngineOptions{.store = in_memory,
                                                     .error_queue_bytes = error_queue_bytes,
                                                     .stop_timeout = stop_timeout,
                                                     .on_event = on_event,
                                                     .io = io::reactor(reactor)});
}

void Wired::start_input(const PointType& type, InputOptions options, io::ReactorOptions reactor) {
  topology.input("Wire", type, std::move(options));
  topology.outlet("Out");
  topology.route("Main").from("Wire").to("Out");
  start(reactor);
  consumer_ = engine().consumer("Out");
}

Peer Wired::serve(tcp::Options options, InputOptions input) {
  options.address = "127.0.0.1:0";
  start_input(tcp::server(std::move(options)), std::move(input));
  return connect();
}

std::string Wired::receive() {
  const Message message = consumer_.value().receive(20s);
  return message ? std::string(message.body()) : "nothing came";
}

void Wired::start_output(const PointType& type, OutputOptions options) {
  topology.inlet("In");
  topology.output("Wire", type, options);
  topology.route("Main").from("In").to("Wire");
  start({});
  producer_ = engine().producer("In");
}

void Wired::dial(tcp::Options options) {
  receiver.listen();
  options.address = receiver.address();
  options.retry.delay = 10ms;
  options.send_retry.delay = 10ms;
  start_output(tcp::client(std::move(options)));
}

std::string Wired::log() {
  const std::scoped_lock lock(log_mutex_);
  return log_;
}

bool Wired::has_logged(std::string_view text) {
  return eventually([&] { return log().contains(text); });
}

}  // namespace segue::test
