#include "io/reactor/socket.hpp"

#include <cerrno>
#include <system_error>

#include "io/reactor/reactor.hpp"

namespace segue::io {

void Socket::Close::operator()(Socket* socket) const noexcept {
  // The descriptor may stay open for another poll, but a listener's port must be free at once.
  if (socket->begun_ == Task::accept) socket->network_.shut_down(socket->descriptor(), SHUT_RDWR);
  socket->say_goodbye();
  socket->handler_ = nullptr;
  socket->wanted_ = Task::none;
  socket->touch();
}

void Socket::enlist() {
  touched_ = true;
  reactor_.touched_.push_back(this);
}

void Socket::secure(std::unique_ptr<Cipher> cipher) {
  cipher_ = std::move(cipher);
  cipher_->decrypt({});  // A client speaks first.
  receive();
  touch();
}

// Past the reactor, which sends nothing for a closed socket. It may fail, as the peer needs it only
// to word its log.
void Socket::say_goodbye() noexcept {
  if (!cipher_ || sending_) return;
  cipher_->say_goodbye();
  if (!has_output()) return;
  const ssize_t result = sendmsg(descriptor(), &next_send(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (result > 0) cipher_->wire().advance(static_cast<std::size_t>(result));
}

void Socket::shut_down_sending() noexcept {
  say_goodbye();
  network_.shut_down(descriptor(), SHUT_WR);
}

std::string Socket::describe(int error) const {
  return cipher_ && error == EPROTO ? cipher_->failure() : std::generic_category().message(error);
}

void Socket::accepted(int result) {
  if (result < 0) return end(-result);
  if (is_closed()) return network_.close(result);
  handler_->on_accept(reactor_.adopt(result, *handler_));
}

void Socket::connected(int result) {
  if (result < 0) return end(-result);
  pause();
  if (!is_closed()) handler_->on_connect();
}

void Socket::received(std::ptrdiff_t result, const char* bytes) {
  if (has_cipher_ended_) return pause();
  if (result <= 0) return end(static_cast<int>(-result));
  if (is_closed()) return;
  const std::string_view data(bytes, static_cast<std::size_t>(result));
  cipher_ ? decrypt(data) : handler_->on_data(data);
}

// The handshake's end, the first bytes and the last can all come at once.
void Socket::decrypt(std::string_view bytes) {
  const bool had_greeted = cipher_->has_greeted();
  const std::string_view clear = cipher_->decrypt(bytes);
  if (has_output()) touch();
  if (!had_greeted && cipher_->has_greeted()) handler_->on_connect();
  if (!clear.empty() && !is_closed()) handler_->on_data(clear);
  if (cipher_->phase() <= Cipher::Phase::open) return;
  has_cipher_ended_ = true;
  touch();
  end(cipher_->phase() == Cipher::Phase::failed ? EPROTO : 0);
}

void Socket::sent(std::ptrdiff_t result) {
  if (result >= 0) {
    const auto bytes = static_cast<std::size_t>(result);
    cipher_ ? cipher_->note_sent(bytes, outgoing_) : outgoing_.advance(bytes);
  } else {
    if (cipher_) cipher_->give_up_sending();
    outgoing_.discard();
    // Nothing may follow a gap in the stream. This also ends the receive, after what has arrived.
    network_.shut_down(descriptor(), SHUT_RDWR);
  }
  if (is_closed() || has_output() || outgoing_.unsent() > 0) touch();
  if (!is_closed()) handler_->on_sent();
}

void Socket::end(int error) {
  pause();
  if (!is_closed()) handler_->on_end(error);
}

}  // namespace segue::io
