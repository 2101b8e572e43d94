#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

#include <array>
#include <cerrno>
#include <span>
#include <system_error>

#include "io/reactor/descriptor.hpp"
#include "io/reactor/reactor.hpp"
#include "io/reactor/tuning.hpp"
#include "kernel/runtime/gauges.hpp"
#include "kernel/runtime/timespec.hpp"

namespace segue::io {
namespace {

/// Counts a system call, and gives its result as io_uring would.
template <class Result>
Result outcome(Result result) noexcept {
  count_system_call();
  return result < 0 ? -errno : result;
}

bool must_wait(std::ptrdiff_t result) noexcept { return result == -EAGAIN || result == -EINTR; }

}  // namespace

/// Turns readiness into completions by making the system calls itself.
class EpollReactor final : public Reactor {
 public:
  EpollReactor(const ReactorOptions& options, int wake)
      : Reactor(options), epoll_(epoll_create1(EPOLL_CLOEXEC)) {
    epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.ptr = nullptr}};
    if (!epoll_ || epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, wake, &event) != 0) {
      throw std::system_error(errno, std::generic_category(), "epoll");
    }
  }

  std::size_t reap() override {
    std::array<epoll_event, 64> events;  // NOLINT(*-member-init): filled by the next line
    const auto ready = static_cast<std::size_t>(
        std::max(outcome(epoll_wait(epoll_.get(), events.data(), events.size(), 0)), 0));
    for (const epoll_event& event : std::span(events).first(ready)) {
      if (auto* socket = static_cast<Socket*>(event.data.ptr)) serve(*socket, event.events);
    }
    return ready;
  }

  std::size_t submit() override { return reconcile_touched(); }

  // The timeout of epoll_wait is in whole milliseconds, too coarse for a throttle.
  void wait(std::chrono::nanoseconds timeout) override {
    pollfd watched{.fd = epoll_.get(), .events = POLLIN, .revents = 0};
    const auto relative = to_timespec<timespec>(timeout);
    ppoll(&watched, 1, &relative, nullptr);
  }

 private:
  using Task = Socket::Task;

  void prepare(Socket& socket) override { fcntl(socket.descriptor(), F_SETFL, O_NONBLOCK); }

  bool reconcile(Socket& socket) override {
    if (std::exchange(socket.begun_, socket.wanted_) != Task::connect &&
        socket.wanted_ == Task::connect) {
      const int result =
          outcome(connect(socket.descriptor(), socket.remote_.data(), socket.remote_.size()));
      if (result != -EINPROGRESS) socket.connected(result);
    }
    if (!socket.sending_ && socket.has_output()) {
      const ssize_t result =
          outcome(sendmsg(socket.descriptor(), &socket.next_send(), MSG_NOSIGNAL));
      socket.sending_ = must_wait(result);
      if (!socket.sending_) socket.sent(result);
    }
    watch(socket);
    return false;
  }

  void watch(Socket& socket) {
    std::uint32_t events = 0;
    if (socket.begun_ == Task::accept || Socket::receives(socket.begun_)) events |= EPOLLIN;
    if (socket.begun_ == Task::connect || (socket.sending_ && socket.has_output())) {
      events |= EPOLLOUT;
    }
    const std::uint32_t before = std::exchange(socket.watched_events_, events);
    if (events == before) return;

    // A hang-up is reported whatever was asked for, so a paused socket must leave the set.
    const int change = before == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
    epoll_event event{.events = events, .data = {.ptr = &socket}};
    const int result = outcome(
        epoll_ctl(epoll_.get(), events == 0 ? EPOLL_CTL_DEL : change, socket.descriptor(), &event));
    if (result < 0) {
      socket.watched_events_ = 0;
      socket.end(-result);
    }
  }

  void serve(Socket& socket, std::uint32_t events) {
    constexpr std::uint32_t failed = EPOLLERR | EPOLLHUP;
    if ((events & (EPOLLOUT | failed)) != 0 && std::exchange(socket.sending_, false)) {
      socket.touch();
    }
    if (socket.wanted_ != socket.begun_) return;
    if (socket.wanted_ == Task::connect) {
      int error = 0;
      socklen_t size = sizeof error;
      getsockopt(socket.descriptor(), SOL_SOCKET, SO_ERROR, &error, &size);
      socket.connected(-error);
    } else if (socket.wanted_ == Task::accept) {
      accept_some(socket);
    } else if ((events & (EPOLLIN | failed)) != 0) {
      receive_some(socket);
    }
  }

  static void accept_some(Socket& socket) {
    for (int count = 0; count < 64 && socket.wanted_ == Task::accept; ++count) {
      const int result = outcome(accept4(socket.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
      if (must_wait(result)) return;
      socket.accepted(result);
    }
  }

  void receive_some(Socket& socket) {
    for (std::size_t total = 0; total < tuning::reap_bytes && Socket::receives(socket.wanted_);
         total += buffer_.size()) {
      const ssize_t result = outcome(recv(socket.descriptor(), buffer_.data(), buffer_.size(), 0));
      if (must_wait(result)) return;
      socket.received(result, buffer_.data());
      if (result < std::ssize(buffer_)) return;
    }
  }

  Descriptor epoll_;
  std::array<char, tuning::receive_bytes> buffer_{};
};

std::unique_ptr<Reactor> make_epoll_reactor(const ReactorOptions& options, int wake) {
  return std::make_unique<EpollReactor>(options, wake);
}

}  // namespace segue::io
