#include <algorithm>
#include <cerrno>
#include <utility>
#include <vector>

#include <segue/text.hpp>

#include "io/tcp/endpoint.hpp"
#include "io/tcp/subnet.hpp"
#include "kernel/runtime/quiet_period.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::tcp {
namespace {

using namespace std::chrono_literals;

/// Out of descriptors, a listener stays ready and would fail again at once.
constexpr auto accept_pause = 100ms;
constexpr auto accept_warning_interval = 60s;

/// Listens on every address that its host name has.
class Listener final : public Endpoint {
 public:
  // Resolves here so that a started engine is already listening, but a reload cannot wait for that.
  Listener(Component& owner, const Options& settings, Adopt adopt)
      : Endpoint(owner, settings, std::move(adopt)),
        found_(owner.worker().commons().has_launched ? resolve_numeric(name()) : resolve(name())),
        accept_timer_(owner.worker().timers(), [this] {
          for (const io::Socket::Handle& socket : sockets_) socket->accept();
        }) {
    for (const std::string& written : settings.allow)
      allowed_.push_back(Subnet::parse(written).value_or(Subnet()));
  }

  void on_failed(const std::string& why) override { point().report(Severity::warning, why); }

 private:
  void attempt() override {
    if (!found_.addresses.empty()) return listen();
    resolve_then([this](Resolution found) {
      found_ = std::move(found);
      listen();
    });
  }

  void abandon() noexcept override {
    accept_timer_.cancel();
    sockets_.clear();
  }

  void listen() {
    std::string why = found_.error;
    for (io::Address address : found_.addresses) {
      if (!sockets_.empty()) address.set_port(port());
      const int error = listen_on(address);
      if (error == 0) continue;
      why = describe_errno(error);
      // A name such as localhost may have an IPv6 address on a host that has no IPv6.
      if (error == EADDRNOTAVAIL || error == EAFNOSUPPORT) continue;
      abandon();
      break;
    }
    if (sockets_.empty()) return retry("cannot listen on " + options().address + ": " + why);

    recover();
    point().port().set(port());
    for (const io::Socket::Handle& socket : sockets_) {
      socket->accept();
      point().report(Severity::info,
                     "listening on " + network().local_address(socket->descriptor()).to_string());
    }
  }

  [[nodiscard]] std::uint16_t port() const {
    return network().local_address(sockets_.front()->descriptor()).port();
  }

  int listen_on(const io::Address& address) {
    const int socket = network().listen(address);
    if (socket < 0) return -socket;
    sockets_.push_back(reactor().adopt(socket, *this));
    return 0;
  }

  void on_accept(io::Socket::Handle connection) override {
    const io::Address peer = network().peer_address(connection->descriptor());
    const char* obstacle = obstacle_to(*connection, peer);
    if (obstacle == nullptr) return establish(std::move(connection), peer);
    if (!refusal_warning_.try_begin(point().worker().clock())) return;
    point().report(Severity::warning,
                   text::join("turned away ", peer.to_string(), ", as ", obstacle));
  }

  [[nodiscard]] const char* obstacle_to(const io::Socket& connection,
                                        const io::Address& peer) const {
    const auto has_peer = [&peer](const Subnet& subnet) { return subnet.contains(peer); };
    if (!allowed_.empty() && std::ranges::none_of(allowed_, has_peer)) return "it is not in allow";
    if (network().is_in_reserve(connection.descriptor()))
      return "the process is near its limit of open files";
    const std::size_t open = point().wire().connections.value() + handshakes();
    return options().max_connections && open >= *options().max_connections
               ? "max_connections are open"
               : nullptr;
  }

  void on_end(int error) override {
    Worker& worker = point().worker();
    accept_timer_.set(worker.after(error == ECONNABORTED ? 0ms : accept_pause));
    if (error == ECONNABORTED || !accept_warning_.try_begin(worker.clock())) return;
    point().report(Severity::warning, "cannot accept more connections: " + describe_errno(error));
  }

  Resolution found_;
  std::vector<io::Socket::Handle> sockets_;
  std::vector<Subnet> allowed_;
  Timer accept_timer_;
  QuietPeriod refusal_warning_{1s};
  QuietPeriod accept_warning_{accept_warning_interval};
};

}  // namespace

std::unique_ptr<Endpoint> make_listener(Component& point, const Options& options,
                                        Endpoint::Adopt adopt) {
  return std::make_unique<Listener>(point, options, std::move(adopt));
}

}  // namespace segue::tcp
