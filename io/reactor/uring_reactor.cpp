#include <liburing.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <span>
#include <system_error>

#include "io/reactor/reactor.hpp"
#include "io/reactor/tuning.hpp"
#include "kernel/runtime/fifo.hpp"
#include "kernel/runtime/gauges.hpp"
#include "kernel/runtime/timespec.hpp"

namespace segue::io {
namespace {

void require(int result) {
  if (result < 0) throw std::system_error(-result, std::generic_category(), "io_uring");
}

}  // namespace

class Ring {
 public:
  Ring() {
    // Deferred task work: the kernel completes receives only when the worker asks, all at once, and
    // raises a flag meanwhile. So an idle poll makes no system call and a busy one is never
    // interrupted.
    io_uring_params parameters{};
    parameters.flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                       IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_SUBMIT_ALL | IORING_SETUP_CQSIZE;
    parameters.cq_entries = tuning::completion_slots;
    require(io_uring_queue_init_params(tuning::submission_slots, &ring_, &parameters));
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { io_uring_queue_exit(&ring_); }

  io_uring* get() noexcept { return &ring_; }

  /// Whether a look for completions would enter the kernel.
  [[nodiscard]] bool has_deferred_work() const noexcept {
    const unsigned flags = IO_URING_READ_ONCE(*ring_.sq.kflags);
    return (flags & (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) != 0 &&
           io_uring_cq_ready(&ring_) == 0;
  }

  void submit() noexcept {
    count_system_call();
    io_uring_submit(&ring_);
  }

 private:
  io_uring ring_{};
};

/// The buffers that the kernel picks from for multishot receives.
class ReceiveBuffers {
 public:
  static constexpr std::uint16_t group = 0;

  void provide_to(Ring& ring) {
    io_uring_buf_reg registration{};
    registration.ring_addr = reinterpret_cast<std::uint64_t>(list());
    registration.ring_entries = tuning::receive_buffers;
    registration.bgid = group;
    io_uring_buf_ring_init(list());
    require(io_uring_register_buf_ring(ring.get(), &registration, 0));
    for (std::uint16_t id = 0; id < tuning::receive_buffers; ++id) give_back(id);
  }

  char* bytes(std::uint16_t id) noexcept { return memory_->buffers[id].data(); }

  void give_back(std::uint16_t id) noexcept {
    io_uring_buf_ring_add(list(), bytes(id), tuning::receive_bytes, id,
                          io_uring_buf_ring_mask(tuning::receive_buffers), 0);
    io_uring_buf_ring_advance(list(), 1);
  }

 private:
  static constexpr std::size_t page = 64 << 10;  // The largest in use.

  struct Memory {
    alignas(page) std::array<io_uring_buf, tuning::receive_buffers> entries;
    alignas(
        page) std::array<std::array<char, tuning::receive_bytes>, tuning::receive_buffers> buffers;
  };

  io_uring_buf_ring* list() noexcept {
    return reinterpret_cast<io_uring_buf_ring*>(memory_->entries.data());
  }

  std::unique_ptr<Memory> memory_ = std::make_unique_for_overwrite<Memory>();
};

/// A socket has at most two requests with the kernel: its task, and one send. Two sends on one
/// socket could run in either order.
class UringReactor final : public Reactor {
 public:
  UringReactor(const ReactorOptions& options, int wake) : Reactor(options), wake_(wake) {
    buffers_.provide_to(ring_);
    watch_wake();
  }

  // Closing a ring does not stop its requests at once, so wait until none can touch our memory.
  ~UringReactor() override {
    for (submit(); has_sockets(); submit()) {
      if (reap() == 0) wait(std::chrono::milliseconds(10));
    }
  }

  std::size_t reap() override {
    std::array<io_uring_cqe*, 128> batch;  // NOLINT(*-member-init): filled by the next line
    if (ring_.has_deferred_work()) count_system_call();
    const unsigned ready = io_uring_peek_batch_cqe(ring_.get(), batch.data(), batch.size());
    for (const io_uring_cqe* completion : std::span(batch).first(ready)) sort(*completion);
    io_uring_cq_advance(ring_.get(), ready);

    std::size_t done = ready;
    for (std::size_t bytes = 0; !task_results_.empty() && bytes < tuning::reap_bytes; ++done) {
      bytes += complete(task_results_.pop());
    }
    return done;
  }

  std::size_t submit() override {
    const std::size_t touched = reconcile_touched();
    // If the kernel is short of memory the entries stay queued, and the next poll tries again.
    if (io_uring_sq_ready(ring_.get()) > 0) ring_.submit();
    return touched;
  }

  void wait(std::chrono::nanoseconds timeout) override {
    auto relative = to_timespec<__kernel_timespec>(timeout);
    io_uring_cqe* first = nullptr;
    io_uring_wait_cqe_timeout(ring_.get(), &first, &relative);
  }

 private:
  using Task = Socket::Task;

  /// Travels in the low bits of a request's socket pointer.
  enum class Request : std::uint8_t { cancel, wake, task, send };
  static constexpr std::uint64_t request_bits = 3;

  struct TaskResult {
    Socket* socket = nullptr;
    int res = 0;
    unsigned flags = 0;
  };

  static std::uint64_t tag(const Socket* socket, Request request) noexcept {
    return reinterpret_cast<std::uint64_t>(socket) | static_cast<std::uint64_t>(request);
  }

  template <class Prepare>
  void ask(const Socket* socket, Request request, Prepare prepare) {
    io_uring_sqe* entry = io_uring_get_sqe(ring_.get());
    for (; entry == nullptr; entry = io_uring_get_sqe(ring_.get())) ring_.submit();
    prepare(entry);
    io_uring_sqe_set_data64(entry, tag(socket, request));
  }

  void watch_wake() {
    ask(nullptr, Request::wake,
        [this](io_uring_sqe* entry) { io_uring_prep_poll_multishot(entry, wake_, POLLIN); });
  }

  void cancel(const Socket& socket, Request request) {
    ask(nullptr, Request::cancel,
        [&](io_uring_sqe* entry) { io_uring_prep_cancel64(entry, tag(&socket, request), 0); });
  }

  bool reconcile(Socket& socket) override {
    if (socket.begun_ == Task::none) {
      if (socket.wanted_ != Task::none) begin_task(socket);
    } else if (socket.begun_ != socket.wanted_ && !std::exchange(socket.cancelling_, true)) {
      cancel(socket, Request::task);
    }
    if (!socket.sending_ && socket.has_output()) {
      begin_send(socket);
    } else if (socket.sending_ && socket.is_closed()) {
      cancel(socket, Request::send);
    }
    return socket.begun_ != Task::none || socket.sending_;
  }

  void begin_task(Socket& socket) {
    socket.begun_ = socket.wanted_;
    ask(&socket, Request::task, [&socket](io_uring_sqe* entry) {
      const int descriptor = socket.descriptor();
      if (socket.begun_ == Task::accept) {
        io_uring_prep_multishot_accept(entry, descriptor, nullptr, nullptr, SOCK_CLOEXEC);
      } else if (socket.begun_ == Task::connect) {
        io_uring_prep_connect(entry, descriptor, socket.remote_.data(), socket.remote_.size());
      } else {
        (socket.begun_ == Task::sip ? io_uring_prep_recv : io_uring_prep_recv_multishot)(
            entry, descriptor, nullptr, 0, 0);
        entry->flags |= IOSQE_BUFFER_SELECT;
        entry->buf_group = ReceiveBuffers::group;
      }
    });
  }

  void begin_send(Socket& socket) {
    socket.sending_ = true;
    ask(&socket, Request::send, [&socket](io_uring_sqe* entry) {
      const msghdr& header = socket.next_send();
      if (header.msg_iovlen == 1) {
        io_uring_prep_send(entry, socket.descriptor(), header.msg_iov->iov_base,
                           header.msg_iov->iov_len, MSG_NOSIGNAL);
      } else {
        io_uring_prep_sendmsg(entry, socket.descriptor(), &header, MSG_NOSIGNAL);
      }
    });
  }

  /// Sends complete at once. Behind megabytes of received data, they would starve the outputs that
  /// this very data is for.
  void sort(const io_uring_cqe& completion) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* socket = reinterpret_cast<Socket*>(completion.user_data & ~request_bits);
    switch (static_cast<Request>(completion.user_data & request_bits)) {
      case Request::cancel:
        break;
      case Request::wake:
        if ((completion.flags & IORING_CQE_F_MORE) == 0) watch_wake();
        break;
      case Request::send:
        socket->sending_ = false;
        socket->sent(completion.res);
        break;
      case Request::task:
        task_results_.push({.socket = socket, .res = completion.res, .flags = completion.flags});
        break;
    }
  }

  /// Returns how many bytes it received.
  std::size_t complete(const TaskResult& completion) {
    Socket& socket = *completion.socket;
    const Task task = socket.begun_;
    const int result = completion.res;
    if ((completion.flags & IORING_CQE_F_MORE) == 0) {  // Even a success can be the last.
      socket.begun_ = Task::none;
      socket.cancelling_ = false;
      socket.touch();
    }
    // Without buffers, the bytes stay in the socket. The buffers went out in earlier completions,
    // so they are back before the receive begins again.
    if (result == -ECANCELED || (Socket::receives(task) && result == -ENOBUFS)) return 0;

    if (task == Task::accept) {
      socket.accepted(result);
    } else if (task == Task::connect) {
      socket.connected(result);
    } else if ((completion.flags & IORING_CQE_F_BUFFER) == 0) {
      socket.received(result, nullptr);
    } else {
      const auto id = static_cast<std::uint16_t>(completion.flags >> IORING_CQE_BUFFER_SHIFT);
      socket.received(result, buffers_.bytes(id));
      buffers_.give_back(id);
      return static_cast<std::size_t>(std::max(result, 0));
    }
    return 0;
  }

  int wake_;
  Fifo<TaskResult> task_results_;
  ReceiveBuffers buffers_;
  Ring ring_;
};

std::unique_ptr<Reactor> make_uring_reactor(const ReactorOptions& options, int wake) {
  return std::make_unique<UringReactor>(options, wake);
}

}  // namespace segue::io
