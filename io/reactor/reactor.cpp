#include "io/reactor/reactor.hpp"

#include <string>
#include <system_error>
#include <utility>

#include <segue/text.hpp>

#include "kernel/runtime/worker.hpp"

namespace segue::io {
namespace {

std::string explain_refusal(const std::system_error& error) {
  std::string why = "io_uring was refused: " + error.code().message();
  if (error.code() == std::errc::operation_not_permitted) {
    why += " (by a seccomp profile such as Docker's, or by kernel.io_uring_disabled)";
  } else if (error.code() == std::errc::not_enough_memory) {
    why += " (`ulimit -l` may be too low)";
  } else if (error.code() == std::errc::invalid_argument) {
    why += " (it needs Linux 6.1 or later)";
  }
  return why;
}

std::unique_ptr<IoLoop> choose(Worker& worker, const ReactorOptions& options) {
  const int wake = worker.mailbox()->bell().open_descriptor();
  const auto tell = [&](std::string_view backend, std::string_view why) {
    worker.report({.text = text::join("worker ", worker.index(), " uses ", backend, ": ", why)});
  };
  const bool automatic = options.backend == Backend::automatic;
  std::string why = "the configuration asks for it";
  if (automatic && worker.commons().options.threads == Threads::none) {
    why = "any thread may poll this engine, and an io_uring belongs to one";
  } else if (options.backend != Backend::epoll) {
    try {
      auto reactor = make_uring_reactor(options, wake);
      tell("io_uring", automatic ? "the kernel allows it" : why);
      return reactor;
    } catch (const std::system_error& error) {
      why = explain_refusal(error);
      if (!automatic) throw std::runtime_error(why);
    }
  }
  auto reactor = make_epoll_reactor(options, wake);
  tell("epoll", why);
  return reactor;
}

}  // namespace

std::function<std::unique_ptr<IoLoop>(Worker&)> reactor(ReactorOptions options) {
  return [options](Worker& worker) { return choose(worker, options); };
}

std::optional<std::string> uring_refusal() try {
  Doorbell bell;
  make_uring_reactor({}, bell.open_descriptor());
  return std::nullopt;
} catch (const std::system_error& error) {
  return explain_refusal(error);
}

Reactor& Reactor::of(Worker& worker) { return dynamic_cast<Reactor&>(worker.io(reactor())); }

Socket::Handle Reactor::adopt(int descriptor, Socket::Handler& handler) {
  auto owned = std::make_unique<Socket>(*this, network_, descriptor, handler);
  Socket& socket = *owned;
  sockets_.emplace(&socket, std::move(owned));
  prepare(socket);
  return Socket::Handle(&socket);
}

std::size_t Reactor::reconcile_touched() {
  if (touched_.empty()) return 0;
  // Handlers may run in here. What they touch waits for the next poll.
  in_hand_.clear();
  std::swap(in_hand_, touched_);
  for (Socket* socket : in_hand_) {
    socket->touched_ = false;
    if (socket->cipher_ && !socket->is_closed()) socket->cipher_->take_from(socket->outgoing_);
    const bool in_use = reconcile(*socket);
    if (socket->is_closed() && !in_use && !socket->touched_) sockets_.erase(socket);
  }
  return in_hand_.size();
}

}  // namespace segue::io
