#include "io/tcp/tcp_output.hpp"

#include <utility>

namespace segue::tcp {

TcpOutput::TcpOutput(Output& output, Side side, Mode mode, Options options)
    : Sender(output, mode, std::move(options)),
      connections_(output.worker()),
      endpoint_(Endpoint::make(side, output, this->options(),
                               [this](io::Socket::Handle socket, const io::Address& peer) {
                                 attach(connections_.add(*this, std::move(socket), peer));
                               })) {}

void TcpOutput::start() {
  Sender::start();
  endpoint_->open();
}

void TcpOutput::stop() {
  endpoint_->close();
  Sender::stop();
  connections_.for_each([](Outbound& connection) { connection.hang_up(""); });
}

TcpOutput::Outbound::Outbound(TcpOutput& owner, io::Socket::Handle socket, const io::Address& peer)
    : Connection(owner.output(), std::move(socket), peer), owner_(owner) {}

void TcpOutput::Outbound::hang_up(const std::string& failure) {
  disconnect();
  owner_.connections_.remove(*this);
  owner_.detach(*this);
  failure.empty() ? owner_.endpoint_->on_closed() : owner_.endpoint_->on_failed(failure);
}

void TcpOutput::Outbound::on_data(std::string_view bytes) {
  if (!owner_.listens_to(*this)) return owner_.output().wire().skipped_bytes.add(bytes.size());
  bool oversize = false;
  reader().read(owner_.framer(), bytes, [&](const io::Cut& cut) {
    oversize = cut.kind == io::Cut::Kind::unfit;
    if (oversize) return false;
    cut.kind == io::Cut::Kind::frame ? owner_.on_frame(cut.content) : pass_over(cut);
    return true;
  });
  count_pending();
  if (!oversize) return owner_.settle();
  owner_.output().wire().broken_frames.add();
  owner_.on_oversize_frame();
  hang_up(text::join(peer(), " sent a reply of more than ", owner_.framer().max_frame(), " bytes"));
}

}  // namespace segue::tcp
