#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <segue/tcp.hpp>

#include "io/reactor/reactor.hpp"
#include "io/tcp/connection.hpp"
#include "io/tcp/handshake.hpp"
#include "io/tcp/resolver.hpp"
#include "io/tcp/security.hpp"
#include "kernel/routing/backoff.hpp"
#include "kernel/routing/component.hpp"
#include "kernel/runtime/timers.hpp"

namespace segue::tcp {

/// A connection that is closed sooner than this, with nothing acknowledged, was turned away.
inline constexpr std::chrono::seconds least_lifetime{1};

/// Where a point's connections come from. Which way messages then flow is not its concern.
class Endpoint : protected io::Socket::Handler {
 public:
  using Adopt = std::function<void(io::Socket::Handle socket, const io::Address& peer)>;

  /// `options` must outlive it.
  static std::unique_ptr<Endpoint> make(Side side, Component& point, const Options& options,
                                        Adopt adopt);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  virtual ~Endpoint() = default;

  void open();
  void close();

  /// Whether, since `open`, it has neither listened, connected nor failed to.
  [[nodiscard]] bool is_starting() const noexcept { return is_starting_; }

  /// A connection has carried a message, so the peer is really there.
  virtual void on_progress() {}

  /// A connection has ended in the ordinary way, or else has failed.
  virtual void on_closed() {}
  virtual void on_failed(const std::string& why) = 0;

 protected:
  Endpoint(Component& point, const Options& options, Adopt adopt);

  virtual void attempt() = 0;
  virtual void abandon() noexcept = 0;

  /// Makes another attempt when the retry policy says so, or stops the point.
  void retry(const std::string& why);

  /// Ends a run of failures, and returns whether there was one.
  bool recover() noexcept;

  /// Hands over a connected socket, after any handshake.
  void establish(io::Socket::Handle socket, const io::Address& peer);
  [[nodiscard]] std::size_t handshakes() const noexcept { return handshakes_.size(); }

  [[nodiscard]] Component& point() const noexcept { return point_; }
  [[nodiscard]] const Options& options() const noexcept { return options_; }
  [[nodiscard]] const HostAndPort& name() const noexcept { return name_; }
  [[nodiscard]] io::Reactor& reactor() const noexcept { return *reactor_; }
  [[nodiscard]] io::Network& network() const noexcept { return reactor_->network(); }
  void resolve_then(Resolver::Then then) { resolver_.ask(point_.worker(), name_, std::move(then)); }

 private:
  void end_handshake(io::Socket::Handle socket, const io::Address& peer, std::optional<int> error);

  Component& point_;
  const Options& options_;
  const HostAndPort name_;
  const Adopt adopt_;
  io::Reactor* reactor_ = nullptr;
  Resolver resolver_;
  Connections<Handshake> handshakes_;
  Timer retry_timer_;
  bool is_starting_ = false;
  Outage outage_{point_, options_.retry};
};

std::unique_ptr<Endpoint> make_listener(Component& point, const Options& options,
                                        Endpoint::Adopt adopt);
std::unique_ptr<Endpoint> make_dialer(Component& point, const Options& options,
                                      Endpoint::Adopt adopt);

std::string describe_errno(int error);
std::string tls_failure(const std::string& peer, const std::string& why);

}  // namespace segue::tcp
