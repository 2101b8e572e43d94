#include "io/tcp/inbound.hpp"

#include <cerrno>
#include <optional>
#include <utility>

#include "io/formats/hl7/acknowledgement.hpp"
#include "io/reactor/tuning.hpp"
#include "io/tcp/tcp_input.hpp"

namespace segue::tcp {
namespace {

using namespace std::chrono_literals;

/// Silence after which an unfinished frame is the first to go when memory runs short.
constexpr auto stall_time = 1s;

constexpr std::size_t read_ahead_bytes = std::size_t{256} << 10;

// A closing connection looks this often at whether its peer has everything and has gone quiet. It
// does not wait long for quiet, nor for ever for a peer that takes nothing.
constexpr auto closing_interval = 20ms;
constexpr auto quiet_patience = 1s;
constexpr auto sending_patience = 30s;

}  // namespace

Inbound::Inbound(TcpInput& owner, io::Socket::Handle socket, const io::Address& peer)
    : Connection(owner.input_, std::move(socket), peer),
      Source(owner.input_),
      owner_(owner),
      input_(owner.input_),
      worker_(input_.worker()),
      partial_frames_(io::Reactor::of(worker_).partial_frames()),
      dialect_(owner.dialects_()),
      takes_requests_(owner.takes_requests_),
      timer_(worker_.timers(), [this] { on_timer(); }) {
  steer_socket();
}

void Inbound::on_data(std::string_view bytes) {
  last_received_ = worker_.clock().last();
  if (phase_ == Phase::reading) {
    read(bytes);
  } else if (phase_ != Phase::closing) {
    reader().hold(bytes);
    steer_socket();
    account();
  }
}

void Inbound::on_sent() {
  last_sent_ = worker_.clock().last();
  if (owner_.sender_ != nullptr) owner_.sender_->on_written(*this);
  if (phase_ == Phase::closing) {
    continue_closing();
  } else if (phase_ == Phase::clogged && !is_clogged()) {
    resume();
  }
}

void Inbound::on_end(int error) {
  // A reset is no news: it is what a peer that sends and closes does to its acknowledgement.
  if (error != 0 && error != ECONNRESET && error != EPIPE && phase_ != Phase::closing) {
    input_.report(Severity::info,
                  text::join("lost the connection with ", peer(), ": ", socket().describe(error)));
  }
  peer_is_done_ = true;
  error_ = error;
  // One that has only closed its sending side still wants its reply.
  if (phase_ == Phase::asking && error != 0) return hang_up("");
  if (phase_ == Phase::closing) {
    continue_closing();
  } else if (phase_ == Phase::reading) {
    read({});
  } else if (owner_.sender_ != nullptr && !owner_.sender_->listens_to(*this)) {
    owner_.sender_->detach(*this);
  }
}

void Inbound::resume() {
  if (phase_ == Phase::closing) return;
  phase_ = Phase::reading;
  last_received_ = worker_.clock().last();  // The silence was ours.
  read({});
}

void Inbound::await_reply(MessageId request) {
  phase_ = Phase::asking;
  owner_.askers_.emplace(request_ = request, this);
  timer_.set(worker_.after(owner_.options_.reply_timeout));
}

// The next request is read in a later poll, as this may be deep within a route's turn.
const char* Inbound::reply(const Message& message) {
  if (const char* obstacle = dialect_->reply(message, socket().write())) return obstacle;
  owner_.askers_.erase(std::exchange(request_, 0));
  timer_.set(0);
  return nullptr;
}

bool Inbound::has_room_for(std::size_t size) {
  if (worker_.recorder() == nullptr || worker_.recorder()->store().can_fit(size)) return true;
  input_.incidents().dropped.add();
  input_.report(Severity::error, text::join("refused a message of ", text::size(size), " from ",
                                            peer(), ", as the disk has no room for it"));
  return false;
}

char* Inbound::answer(std::size_t size) {
  answers_held_up_ += size;
  // A reply goes out at once, and must not pass an earlier answer.
  const bool must_wait = worker_.recorder() != nullptr && !takes_requests_;
  return must_wait ? withheld_.extend(size) : socket().write().extend(size);
}

void Inbound::on_flushed(std::uint64_t bytes) {
  if (!is_open()) return;
  withheld_.view().copy(socket().write().extend(bytes), bytes);
  withheld_.consume(bytes);
}

void Inbound::read(std::string_view bytes) {
  const std::size_t withheld_before = withheld_.size();
  std::optional<std::string> offence;
  {
    Input::Admission gate(input_, *this);
    reader().read(*dialect_, bytes, [&](const io::Cut& cut) {
      if (phase_ == Phase::asking || has_had_last_) [[unlikely]] {
        return false;
      }
      if (cut.kind == io::Cut::Kind::frame) [[likely]] {
        return take(gate, cut.content);
      }
      if (cut.kind == io::Cut::Kind::unfit) offence = dialect_->refuse(cut.content, *this);
      if (!offence) pass_over(cut);
      return !offence;
    });
  }
  const bool is_done = phase_ == Phase::reading && has_had_last_;
  if (phase_ == Phase::reading && held() > 0 && !offence && !is_done)
    dialect_->on_unfinished(*this);
  if (withheld_.size() > withheld_before) {
    worker_.recorder()->await_flush(*this, withheld_.size() - withheld_before);
  }
  if (owner_.sender_ != nullptr) owner_.sender_->settle();
  if (offence) return break_off(*offence);
  if (is_done) return begin_closing();
  if (phase_ == Phase::reading && peer_is_done_) {
    if (held() > 0) return break_off("closed the connection in the middle of a frame");
    const std::string failure =
        owner_.sender_ != nullptr ? owner_.sender_->failure_at_end(*this, error_) : "";
    failure.empty() ? owner_.endpoint_->on_closed() : owner_.endpoint_->on_failed(failure);
    return begin_closing();
  }
  if (held() > 0 && !timer_.is_set()) timer_.set(worker_.after(owner_.options_.frame_timeout));
  steer_socket();
  account();
}

inline bool Inbound::take(Input::Admission& gate, std::string_view frame) {
  if (input_.also_sends() && take_for_sender(frame)) [[unlikely]] {
    return true;
  }
  if (is_clogged()) [[unlikely]] {
    phase_ = Phase::clogged;
    return false;
  }
  if (!gate.is_open()) [[unlikely]] {
    phase_ = Phase::at_gate;
    return false;
  }
  if (!has_admitted_) [[unlikely]] {
    has_admitted_ = true;
    owner_.endpoint_->on_progress();
  }
  dialect_->admit(gate, frame, *this);
  return true;
}

/// Returns whether the frame is not to be admitted.
bool Inbound::take_for_sender(std::string_view frame) {
  if (owner_.sender_ != nullptr && owner_.options_.ack != Ack::none) {
    const std::optional<hl7::Header> header = hl7::read_header(frame);
    const bool is_acknowledgement =
        (!header || header->type.starts_with("ACK")) && hl7::read_reply(frame);
    if (is_acknowledgement && owner_.sender_->listens_to(*this)) owner_.sender_->on_frame(frame);
    if (is_acknowledgement) return true;
  }
  if (!owner_.is_deaf_) return false;
  input_.wire().skipped_bytes.add(frame.size());
  warn(deaf_warning_, "sent a message while the point was stopping, which it must send again");
  return true;
}

// Only answers count where messages are sent too. Otherwise two peers that both have much to send
// would each wait for the other to read.
inline bool Inbound::is_clogged() noexcept {
  if (socket().outgoing().unsent() < io::tuning::unsent_bytes) [[likely]] {
    answers_held_up_ = 0;
    return false;
  }
  return owner_.sender_ == nullptr || answers_held_up_ >= io::tuning::unsent_bytes;
}

bool Inbound::is_held_back() const noexcept {
  // Reading on while it asks spares a peer that waits the cost of a pause.
  if (phase_ == Phase::asking) return held() > 0;
  return phase_ != Phase::reading || (owner_.is_crowded() && held() > 0);
}

void Inbound::steer_socket() {
  if (phase_ == Phase::closing || peer_is_done_) return;
  // Only reading shows that a peer has gone, and nothing may be sent to one that has.
  if (phase_ == Phase::at_gate && owner_.sender_ != nullptr && held() < read_ahead_bytes) {
    return socket().sip();
  }
  if (is_held_back()) return socket().pause();
  owner_.expects_waits() ? socket().sip() : socket().receive();
}

// Last in any handler, as it may evict this very connection.
void Inbound::account() {
  count_pending();
  const std::size_t waiting = phase_ == Phase::at_gate ? held() : 0;
  owner_.count_waiting(std::exchange(counted_waiting_, waiting), waiting);
  partial_frames_.update(*this, held() - waiting);
}

bool Inbound::is_stalled() const {
  return last_received_ < worker_.clock().last() - worker_.clock().ticks(stall_time);
}

void Inbound::evict() {
  break_off("held the largest of the unfinished frames when they passed partial_frames_size");
}

void Inbound::on_timer() {
  if (phase_ == Phase::closing) return continue_closing();
  if (phase_ == Phase::asking) {
    if (request_ != 0) {
      input_.report(Severity::warning,
                    text::join("no reply to message ", request_, " from ", peer(), " came within ",
                               text::duration(owner_.options_.reply_timeout)));
      dialect_->on_no_reply(*this);
    }
    owner_.askers_.erase(std::exchange(request_, 0));
    return resume();
  }
  if (held() == 0) return reader().clear();  // An idle connection keeps no buffer.
  if (is_held_back()) last_received_ = worker_.clock().last();
  const Ticks deadline = last_received_ + worker_.clock().ticks(owner_.options_.frame_timeout);
  if (deadline > worker_.clock().last()) return timer_.set(deadline);
  break_off("left a frame unfinished for " + text::duration(owner_.options_.frame_timeout));
}

void Inbound::break_off(const std::string& why) {
  input_.wire().broken_frames.add();
  if (!why.empty()) {
    owner_.endpoint_->on_failed(text::join(peer(), " ", why, "; ", held(),
                                           " bytes were discarded and the connection is closed"));
  }
  begin_closing();
}

void Inbound::stop() {
  if (phase_ == Phase::closing) return;
  if (held() > 0) {
    input_.report(Severity::warning, text::join("stopped before taking in ", held(), " bytes from ",
                                                peer(), ", which it must send again"));
  }
  begin_closing();
}

// Closing a socket that has unread bytes resets it, and the peer may then lose acknowledgements. So
// this goes on reading, and discards what comes.
void Inbound::begin_closing() {
  phase_ = Phase::closing;
  let_go();
  last_sent_ = worker_.clock().last();
  reader().clear();
  account();
  if (!peer_is_done_) socket().receive();
  continue_closing();
}

void Inbound::continue_closing() {
  const Clock& clock = worker_.clock();
  const Ticks since_sent = clock.last() - last_sent_;
  if (socket().outgoing().unsent() == 0 &&
      (withheld_.empty() || worker_.recorder()->store().state() == StoreState::failed)) {
    if (peer_is_done_ || socket().outgoing().sent() == 0) return finish();
    if (!std::exchange(has_shut_down_, true)) socket().shut_down_sending();
    const bool is_quiet =
        clock.last() - std::max(last_received_, last_sent_) >= clock.ticks(closing_interval);
    if (socket().network().has_all_arrived(socket().descriptor()) &&
        (is_quiet || since_sent > clock.ticks(quiet_patience))) {
      return finish();
    }
  }
  if (since_sent > clock.ticks(sending_patience)) return finish();
  timer_.set(worker_.after(closing_interval));
}

void Inbound::on_progress() { owner_.endpoint_->on_progress(); }

void Inbound::hang_up(const std::string& failure) {
  phase_ = Phase::closing;
  reader().clear();
  account();
  finish();
  failure.empty() ? owner_.endpoint_->on_closed() : owner_.endpoint_->on_failed(failure);
}

/// Nothing more is to be sent here but acknowledgements.
void Inbound::let_go() {
  owner_.askers_.erase(std::exchange(request_, 0));
  if (owner_.sender_ != nullptr) owner_.sender_->detach(*this);
}

void Inbound::finish() {
  let_go();
  timer_.cancel();
  disconnect();
  owner_.connections_.remove(*this);
}

}  // namespace segue::tcp
