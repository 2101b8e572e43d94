#pragma once

#include <cerrno>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "io/reactor/socket.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::tcp {

/// Keeps a connection until its peer is known, so that nothing else need know of TLS.
class Handshake final : private io::Socket::Handler {
 public:
  /// Called once. Any error is as for `on_end`.
  using Then = std::function<void(Handshake&, io::Socket::Handle, std::optional<int> error)>;

  Handshake(Worker& worker, io::Socket::Handle socket, std::unique_ptr<io::Cipher> cipher,
            std::chrono::nanoseconds timeout, Then then)
      : socket_(std::move(socket)),
        then_(std::move(then)),
        timer_(worker.timers(), [this] { on_end(ETIMEDOUT); }) {
    timer_.set(worker.after(timeout));
    socket_->hand_to(*this);
    socket_->secure(std::move(cipher));
  }

  void abandon() noexcept {
    timer_.cancel();
    socket_.reset();
  }

 private:
  void on_connect() override { end(std::nullopt); }
  void on_end(int error) override { end(error); }
  void end(std::optional<int> error) {
    timer_.cancel();
    then_(*this, std::move(socket_), error);
  }

  io::Socket::Handle socket_;
  Then then_;
  Timer timer_;
};

}  // namespace segue::tcp
