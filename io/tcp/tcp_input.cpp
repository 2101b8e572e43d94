#include "io/tcp/tcp_input.hpp"

#include <algorithm>
#include <utility>

namespace segue::tcp {
namespace {

/// A field that ends in part of the trailer could end the reply that echoes it early.
bool is_safe_to_echo(const hl7::Header& header) noexcept {
  return std::ranges::none_of(std::array{header.control_id, header.version, header.character_set},
                              [](std::string_view field) { return field.ends_with('\x1C'); });
}

}  // namespace

TcpInput::TcpInput(Input& input, Side side, Mode mode, Options options)
    : input_(input),
      options_(std::move(options)),
      framer_(options_.framing, options_.max_frame),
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
                               })) {
  input.declare_sieve(framer_.identity());
}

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
  if (!framer_.can_carry(message.body())) {
    return "this framing cannot carry the body: the peer would take part of it for the start or "
           "end of a frame, or its length does not fit";
  }
  asker->second->reply(message);
  return nullptr;
}

void TcpInput::admit_hl7(Input::Admission& gate, std::string_view frame, Inbound& sender) {
  Message message = input_.worker().create(frame);
  const MessageId id = message.id();
  const std::optional<hl7::Header> header = hl7::read_header(frame);
  if (!header || !is_safe_to_echo(*header)) {
    gate.refuse(std::move(message),
                "the frame does not begin with an MSH segment that has a control id");
    return answer(sender, {}, hl7::AckCode::ar, id, hl7::no_header);
  }
  if (const Recorder* recorder = input_.worker().recorder();
      recorder != nullptr && !recorder->store().can_fit(frame.size())) [[unlikely]] {
    input_.incidents().dropped.add();
    input_.report(Severity::error,
                  text::join("refused a message of ", text::size(frame.size()), " from ",
                             sender.peer(), ", as the disk has no room for it"));
    return answer(sender, *header, hl7::AckCode::ar, id, "No room on disk");
  }
  gate.admit(std::move(message));
  const hl7::Expected expected = options_.ack == Ack::hl7_strict
                                     ? hl7::strict_acknowledgements(*header)
                                     : hl7::one_acknowledgement(*header);
  if (expected.accept) answer(sender, *header, hl7::AckCode::ca, id);
  if (expected.application) {
    answer(sender, *header, hl7::AckCode::aa, expected.accept ? input_.worker().next_id() : id);
  }
}

void TcpInput::answer_oversize(std::string_view beginning, Inbound& sender) {
  if (options_.ack == Ack::none) return;
  const std::optional<hl7::Header> header = hl7::read_header(beginning);
  answer(sender, header && is_safe_to_echo(*header) ? *header : hl7::Header(), hl7::AckCode::ar,
         input_.worker().next_id(), "Message too large");
}

void TcpInput::answer(Inbound& sender, const hl7::Header& header, hl7::AckCode code, MessageId id,
                      std::string_view reason) {
  sender.answer(ack_writer_.write(header, code, id, input_.worker().arrival_ns(), reason));
}

void TcpInput::count_waiting(std::size_t before, std::size_t now) {
  const bool was_crowded = is_crowded();
  waiting_bytes_ += now - before;
  if (was_crowded != is_crowded()) crowding_timer_.set(0);
}

}  // namespace segue::tcp
