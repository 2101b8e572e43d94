#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/reactor/address.hpp"
#include "io/reactor/cipher.hpp"
#include "io/reactor/network.hpp"
#include "io/reactor/send_queue.hpp"

namespace segue::io {

class Reactor;

/// A socket on a reactor. Its user only states what it wants; at the end of the poll the reactor
/// makes that so. The reactor owns it, since the kernel may use its memory after the user has left.
class Socket {
 public:
  struct Close {
    void operator()(Socket* socket) const noexcept;
  };
  using Handle = std::unique_ptr<Socket, Close>;

  /// Errors are `errno` values. A handler may close the socket from any of these.
  class Handler {
   public:
    /// The connection has this same handler until it is handed to another.
    virtual void on_accept(Handle /*connection*/) {}

    /// Also once a cipher has finished its handshake.
    virtual void on_connect() {}

    /// The bytes last only for this call. Some may still come after `pause`.
    virtual void on_data(std::string_view /*bytes*/) {}

    /// `unsent` has gone down. If sending has failed, `on_end` will tell once all that the peer
    /// sent has been received.
    virtual void on_sent() {}

    /// Accepting, connecting or receiving has ended. Zero means that the peer has closed its side.
    virtual void on_end(int error) = 0;

   protected:
    ~Handler() = default;
  };

  enum class Task : std::uint8_t { none, accept, connect, receive, sip };

  Socket(Reactor& reactor, Network& network, int descriptor, Handler& handler) noexcept
      : reactor_(reactor), network_(network), descriptor_(descriptor), handler_(&handler) {}
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { network_.close(descriptor_); }

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
  void hand_to(Handler& handler) noexcept { handler_ = &handler; }

  void accept() { want(Task::accept); }
  void connect(const Address& address) {
    remote_ = address;
    want(Task::connect);
  }
  void receive() { want(Task::receive); }
  /// Receives one buffer at a time, so that at most one more comes after `pause`.
  void sip() { want(Task::sip); }
  void pause() { want(Task::none); }

  /// Begins a handshake, and encrypts from then on.
  void secure(std::unique_ptr<Cipher> cipher);

  /// Once all has been sent.
  void shut_down_sending() noexcept;

  /// Whether anyone on the way could have made the end that `on_end` has told of, despite a cipher.
  [[nodiscard]] bool is_cut_short() const noexcept {
    return cipher_ && cipher_->phase() != Cipher::Phase::closed_by_peer;
  }

  /// In words, for what `on_end` was given.
  [[nodiscard]] std::string describe(int error) const;

  /// What is added here is sent at the end of the poll.
  [[nodiscard]] SendQueue& write() {
    touch();
    return outgoing_;
  }
  [[nodiscard]] const SendQueue& outgoing() const noexcept { return outgoing_; }

  [[nodiscard]] Network& network() const noexcept { return network_; }

  // What backends read, and what they report. A result is a count or descriptor, or else a negated
  // `errno`.

  [[nodiscard]] Task wanted() const noexcept { return wanted_; }
  [[nodiscard]] const Address& remote() const noexcept { return remote_; }
  [[nodiscard]] bool is_closed() const noexcept { return handler_ == nullptr; }
  [[nodiscard]] bool has_output() const noexcept {
    return !is_closed() && (cipher_ ? cipher_->wire() : outgoing_).unsent() > 0;
  }
  [[nodiscard]] msghdr& next_send() { return (cipher_ ? cipher_->wire() : outgoing_).next(); }
  static constexpr bool receives(Task task) noexcept {
    return task == Task::receive || task == Task::sip;
  }

  void accepted(int result);
  void connected(int result);
  void received(std::ptrdiff_t result, const char* bytes);
  void sent(std::ptrdiff_t result);
  void end(int error);

 private:
  friend class Reactor;
  friend class EpollReactor;
  friend class UringReactor;

  void want(Task task) {
    if (wanted_ == task) return;
    wanted_ = task;
    touch();
  }
  void touch() {
    if (!touched_) enlist();
  }
  void enlist();
  void decrypt(std::string_view bytes);
  void say_goodbye() noexcept;

  Reactor& reactor_;
  Network& network_;
  const int descriptor_;
  Handler* handler_;
  Task wanted_ = Task::none;
  bool touched_ = false;
  SendQueue outgoing_;
  std::unique_ptr<Cipher> cipher_;
  bool has_cipher_ended_ = false;
  Address remote_;

  // The backend's.
  Task begun_ = Task::none;
  bool sending_ = false;
  bool cancelling_ = false;
  std::uint32_t watched_events_ = 0;
};

}  // namespace segue::io
