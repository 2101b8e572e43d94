#include "io/tcp/endpoint.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include <segue/text.hpp>

#include "kernel/runtime/worker.hpp"

namespace segue::tcp {

std::string describe_errno(int error) { return std::generic_category().message(error); }

std::string tls_failure(const std::string& peer, const std::string& why) {
  return text::join("TLS with ", peer, " has failed: ", why);
}

std::unique_ptr<Endpoint> Endpoint::make(Side side, Component& point, const Options& options,
                                         Adopt adopt) {
  return (side == Side::server ? make_listener : make_dialer)(point, options, std::move(adopt));
}

Endpoint::Endpoint(Component& point, const Options& options, Adopt adopt)
    : point_(point),
      options_(options),
      name_(HostAndPort::parse(options.address).value_or(HostAndPort())),
      adopt_(std::move(adopt)),
      handshakes_(point.worker()),
      retry_timer_(point.worker().timers(), [this] { attempt(); }) {}

void Endpoint::open() {
  reactor_ = &io::Reactor::of(point_.worker());
  recover();
  is_starting_ = true;
  attempt();
}

void Endpoint::close() {
  resolver_.cancel();
  retry_timer_.cancel();
  handshakes_.for_each([this](Handshake& each) {
    each.abandon();
    handshakes_.remove(each);
  });
  abandon();
}

void Endpoint::retry(const std::string& why) {
  is_starting_ = false;
  outage_.retry(why, retry_timer_);
}

bool Endpoint::recover() noexcept {
  is_starting_ = false;
  return outage_.end();
}

void Endpoint::establish(io::Socket::Handle socket, const io::Address& peer) {
  network().tune(socket->descriptor());
  if (!options_.tls) return end_handshake(std::move(socket), peer, std::nullopt);
  handshakes_.add(
      point_.worker(), std::move(socket), options_.tls->make_cipher(name_.host),
      options_.connect_timeout,
      [this, peer](const Handshake& done, io::Socket::Handle secured, std::optional<int> error) {
        handshakes_.remove(done);
        end_handshake(std::move(secured), peer, error);
      });
}

void Endpoint::end_handshake(io::Socket::Handle socket, const io::Address& peer,
                             std::optional<int> error) {
  if (!error) {
    is_starting_ = false;
    return adopt_(std::move(socket), peer);
  }
  const bool has_hung_up = error == 0 || error == ECONNRESET;
  if (has_hung_up && options_.tls->side == Side::server) return;  // As a health check does.
  std::string why = socket->describe(*error);
  if (has_hung_up) why = "it closed the connection during the handshake; does it speak TLS?";
  if (error == ETIMEDOUT)
    why = text::join("no handshake within ", text::duration(options_.connect_timeout),
                     "; does it speak TLS?");
  on_failed(tls_failure(peer.to_string(), why));
}

}  // namespace segue::tcp
