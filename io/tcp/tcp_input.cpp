#include "io/tcp/tcp_input.hpp"

#include <utility>

namespace segue::tcp {

TcpInput::TcpInput(Input& input, Side side, Mode mode, Options options, Dialect::Supply dialects)
    : input_(input),
      options_(std::move(options)),
      dialects_(std::move(dialects)),
      is_server_(side == Side::server),
      takes_requests_(mode == Mode::in_out),
      crowding_timer_(
          input.worker().timers(),
          [this] { connections_.for_each([](Inbound& each) { each.steer_socket(); }); }),
      connections_(input.worker()),
      endpoint_(Endpoint::make(side, input, options_,
                               [this](io::Socket::Handle socket, const io::Address& peer) {
                                 Inbound& added = connections_.add(*this, std::move(socket), peer);
                                 if (sender_ != nullptr) sender_->attach(added);
                               })) {}

void TcpInput::start() {
  io::Reactor::of(input_.worker()).partial_frames().allow_frames_of(options_.max_frame);
  is_deaf_ = false;
  endpoint_->open();
}

// A point that also sends keeps its connections for that. It takes in nothing more, unless a sender
// would never know.
bool TcpInput::wind_down() {
  if (!input_.also_sends()) return false;
  is_deaf_ = takes_requests_ || options_.ack != Ack::none;
  if (is_server_) endpoint_->close();
  return true;
}

void TcpInput::stop() {
  endpoint_->close();
  connections_.for_each([](Inbound& connection) { connection.stop(); });
}

void TcpInput::close() {
  connections_.for_each([](Inbound& connection) { connection.finish(); });
}

const char* TcpInput::reply(const Message& message) {
  const auto asker = askers_.find(message.origin_id());
  if (asker == askers_.end()) {
    return "no connection is waiting for this reply: its request has been answered or has timed "
           "out, the connection has closed, or the request came in elsewhere";
  }
  return asker->second->reply(message);
}

void TcpInput::count_waiting(std::size_t before, std::size_t now) {
  const bool was_crowded = is_crowded();
  waiting_bytes_ += now - before;
  if (was_crowded != is_crowded()) crowding_timer_.set(0);
}

}  // namespace segue::tcp
