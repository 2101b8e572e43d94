#include "io/tcp/framed_dialect.hpp"

#include <algorithm>
#include <utility>

#include "io/formats/hl7/acknowledgement.hpp"
#include "io/tcp/inbound.hpp"

namespace segue::tcp {
namespace {

/// A field that ends in part of the trailer could end the reply that echoes it early.
bool is_safe_to_echo(const hl7::Header& header) noexcept {
  return std::ranges::none_of(std::array{header.control_id, header.version, header.character_set},
                              [](std::string_view field) { return field.ends_with('\x1C'); });
}

class FramedDialect final : public Dialect {
 public:
  FramedDialect(Input& input, const Options& options)
      : input_(input), framer_(options.framing, options.max_frame), ack_(options.ack) {
    input.declare_sieve(framer_.identity());
  }

  io::Cut cut(std::string_view bytes, std::size_t searched) override {
    return framer_.cut(bytes, searched);
  }

  void admit(Input::Admission& gate, std::string_view frame, Inbound& peer) override {
    if (ack_ != Ack::none) return admit_hl7(gate, frame, peer);
    peer.admit(gate, input_.worker().create(frame));
  }

  std::string refuse(std::string_view beginning, Inbound& peer) override {
    if (ack_ != Ack::none) {
      const std::optional<hl7::Header> header = hl7::read_header(beginning);
      answer(peer, header && is_safe_to_echo(*header) ? *header : hl7::Header(), hl7::AckCode::ar,
             input_.worker().next_id(), "Message too large");
    }
    return text::join("sent a frame of more than ", framer_.max_frame(),
                      " bytes, the limit that max_frame sets");
  }

  const char* reply(const Message& message, io::SendQueue& out) override {
    if (!framer_.can_carry(message.body())) {
      return "this framing cannot carry the body: the peer would take part of it for the start or "
             "end of a frame, or its length does not fit";
    }
    framer_.write(out, message);
    return nullptr;
  }

 private:
  [[gnu::noinline]] void admit_hl7(Input::Admission& gate, std::string_view frame, Inbound& peer) {
    Message message = input_.worker().create(frame);
    const MessageId id = message.id();
    const std::optional<hl7::Header> header = hl7::read_header(frame);
    if (!header || !is_safe_to_echo(*header)) {
      gate.refuse(std::move(message),
                  "the frame does not begin with an MSH segment that has a control id");
      return answer(peer, {}, hl7::AckCode::ar, id, hl7::no_header);
    }
    if (!peer.has_room_for(frame.size())) [[unlikely]] {
      return answer(peer, *header, hl7::AckCode::ar, id, "No room on disk");
    }
    gate.admit(std::move(message));
    const hl7::Expected expected = ack_ == Ack::hl7_strict ? hl7::strict_acknowledgements(*header)
                                                           : hl7::one_acknowledgement(*header);
    if (expected.accept) answer(peer, *header, hl7::AckCode::ca, id);
    if (expected.application) {
      answer(peer, *header, hl7::AckCode::aa, expected.accept ? input_.worker().next_id() : id);
    }
  }

  void answer(Inbound& peer, const hl7::Header& header, hl7::AckCode code, MessageId id,
              std::string_view reason = {}) {
    const std::string_view text =
        ack_writer_.write(header, code, id, input_.worker().arrival_ns(), reason);
    framer_.write(peer.answer(framer_.framed_size(text.size())), text);
  }

  Input& input_;
  const io::Framer framer_;
  const Ack ack_;
  hl7::AckWriter ack_writer_;
};

}  // namespace

Dialect::Supply framed_dialect(Input& input, const Options& options) {
  return [shared = std::make_shared<FramedDialect>(input, options)] { return shared; };
}

}  // namespace segue::tcp
