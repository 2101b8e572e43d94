#include "io/tcp/connection.hpp"

namespace segue::tcp {

Connection::Connection(Component& point, io::Socket::Handle socket, const io::Address& peer)
    : point_(point), socket_(std::move(socket)), peer_(peer) {
  point_.wire().connections.add();
  socket_->hand_to(*this);
  socket_->receive();
}

ConnectionStatus Connection::status() const {
  const Clock& clock = point_.worker().clock();
  return {peer(), clock.duration(clock.last() - opened_), held(), is_at_gate()};
}

void Connection::pass_over(const io::Cut& cut) {
  if (cut.kind == io::Cut::Kind::abandoned) {
    point_.wire().broken_frames.add();
    warn(abandoned_warning_, "began a new frame after ", cut.length,
         " bytes of an unfinished one, which were discarded");
    return;
  }
  point_.wire().skipped_bytes.add(cut.length);
  if (cut.kind == io::Cut::Kind::noise) {
    warn(noise_warning_, "sent ", cut.length,
         " bytes without a start byte, which were skipped; does it use this point's framing?");
  }
}

void Connection::count_pending() noexcept {
  const std::size_t pending = is_open() ? reader_.held() : 0;
  point_.wire().pending_bytes.add(pending - std::exchange(counted_pending_, pending));
}

void Connection::disconnect() noexcept {
  socket_.reset();
  point_.wire().connections.subtract();
  count_pending();
}

}  // namespace segue::tcp
