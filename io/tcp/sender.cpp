#include "io/tcp/sender.hpp"

#include <cerrno>
#include <utility>

#include "io/reactor/tuning.hpp"
#include "io/tcp/endpoint.hpp"

namespace segue::tcp {
namespace {

/// An acknowledgement may echo a good deal, but no receiver needs more than this for one.
constexpr std::size_t largest_reply = std::size_t{4} << 20;

// Without acknowledgements, what is written to a peer that is about to hang up is lost: a health
// check, or a proxy with nothing behind it. So a connection must last a moment before it is used,
// and longer if the last one did not last.
constexpr auto probation = std::chrono::milliseconds(100);

Window::Awaits awaited_by(const hl7::Header& header, Ack ack) noexcept {
  using enum Window::Awaits::Answer;
  const hl7::Expected expected = hl7::strict_acknowledgements(header);
  if (ack == Ack::hl7) return {first, expected.accept, hl7::may_get_application_answer(header)};
  if (expected.application) return {application, expected.accept, false};
  return {expected.accept ? first : none, expected.accept, hl7::may_get_application_answer(header)};
}

}  // namespace

Sender::Sender(Output& output, Mode mode, Options options)
    : output_(output),
      worker_(output.worker()),
      options_(std::move(options)),
      awaits_responses_(mode == Mode::out_in),
      answer_timeout_(awaits_responses_ ? options_.reply_timeout : options_.ack_timeout),
      framer_(options_.framing,
              awaits_responses_ ? options_.max_frame : std::min(options_.max_frame, largest_reply)),
      window_(output, options_),
      answer_timer_(worker_.timers(), [this] { on_answer_timer(); }),
      hold_timer_(worker_.timers(), [this] { output_.wake(); }),
      reconnect_timer_(worker_.timers(), [this] {
        if (in_use_ != nullptr && window_.empty()) in_use_->hang_up("");
      }) {}

// A bidirectional point keeps its connections if only its output has stopped in error.
void Sender::start() {
  window_.forgive();
  if (in_use_ == nullptr && !links_.empty()) use_oldest();
}

void Sender::stop() {
  if (window_.awaits_answer()) {
    output_.report(Severity::warning,
                   text::join("stopped waiting for the ", answer_name(), " of message ",
                              window_.oldest_id(), ", which the receiver may have"));
  }
  if (std::exchange(in_use_, nullptr) != nullptr) recover_window();
  hold_timer_.cancel();
}

void Sender::attach(Link& link) {
  links_.push_back(&link);
  if (in_use_ == nullptr) use_oldest();
}

void Sender::detach(Link& link) {
  links_.remove(&link);
  if (in_use_ != &link) return;
  was_turned_away_ = worker_.clock().last() < proven_at_;
  in_use_ = nullptr;
  recover_window();
  if (!links_.empty()) use_oldest();
}

void Sender::use_oldest() {
  in_use_ = links_.front();
  has_progressed_ = has_answered_astray_ = false;
  written_ = begun_at_ = in_use_->connection().socket().outgoing().queued();
  proven_at_ = worker_.after(least_lifetime);
  window_.on_new_connection();
  if (!listens_to(*in_use_)) {
    hold_timer_.set(was_turned_away_ ? proven_at_ : worker_.after(probation));
  }
  output_.wake();
}

void Sender::offer(Batch& messages) {
  if (in_use_ == nullptr || hold_timer_.is_set()) return;
  io::SendQueue& out = in_use_->connection().socket().write();
  while (!messages.empty() && window_.has_room() && out.unsent() < io::tuning::unsent_bytes &&
         output_.is_running()) {
    Message message = messages.pop();
    if (worker_.recorder() != nullptr) {
      messages.prefetch();
      out.prepare(message.body().size());
    }
    if (!send(message, out)) [[unlikely]] {
      messages.prepend(Batch(std::move(message)));
      if (window_.empty()) reconnect_timer_.set(0);
      return;
    }
  }
}

/// Returns false if the message needs a new connection.
inline bool Sender::send(Message& message, io::SendQueue& out) {
  if (!output_.has_passed(message, framer_.identity()) && !framer_.can_carry(message.body())) {
    reject(message,
           "this framing cannot carry the body: a receiver would take part of it for the "
           "start or end of a frame, or its length does not fit");
    return true;
  }
  Window::Awaits awaits;
  std::string_view control_id;
  if (options_.ack != Ack::none) {
    const std::optional<hl7::Header> header = hl7::read_header(message.body());
    if (!header) {
      reject(message,
             "the body has no MSH segment with a control id for an acknowledgement to name");
      return true;
    }
    awaits = awaited_by(*header, options_.ack);
    control_id = header->control_id;
    if (window_.could_confuse(control_id, awaits)) return false;
  }
  if (awaits_responses_) awaits.answer = Window::Awaits::Answer::first;
  if (listens_to(*in_use_)) {
    if (!window_.awaits_answer()) waiting_since_ = worker_.clock().now();
    if (!answer_timer_.is_set()) answer_timer_.set(worker_.after(answer_timeout_));
  }
  framer_.write(out, message);
  window_.add(std::move(message), awaits, control_id, out.queued());
  return true;
}

[[gnu::cold]] void Sender::reject(Message& message, const char* cause) {
  output_.reject({.message = std::move(message), .cause = cause});
}

void Sender::on_written(const Link& link) {
  if (in_use_ != &link) return;
  const std::uint64_t before =
      std::exchange(written_, in_use_->connection().socket().outgoing().sent());
  // A receiver cannot answer a large message while it is still arriving.
  if (!window_.empty() && before < window_.oldest_end()) waiting_since_ = worker_.clock().last();
  if (!awaits_responses_ && window_.on_written(written_) && worker_.clock().last() >= proven_at_) {
    on_progress();
  }
  settle();
}

void Sender::on_frame(std::string_view frame) {
  try {
    if (options_.on_reply) options_.on_reply(frame);
  } catch (...) {
    warn("sent a reply on which on_reply threw: " + current_exception_text());
  }
  if (!awaits_responses_) return on_acknowledgement(frame);
  if (window_.empty()) {
    output_.incidents().dropped.add();
    return warn("sent a frame that answers no request, which was discarded");
  }
  output_.answered(window_.take_request(), frame);
  on_progress();
}

// Asking again would only bring the same response, and hold up the queue for ever.
void Sender::on_oversize_frame() {
  if (!awaits_responses_ || window_.empty()) return;
  Message request = window_.take_request();
  reject(request, "the response is larger than max_frame; the receiver has had this request");
}

void Sender::on_acknowledgement(std::string_view frame) {
  const std::optional<hl7::Reply> reply = hl7::read_reply(frame);
  if (!reply) return warn("sent a reply that has no MSA segment with a known code");
  const Window::Effect effect = window_.on_reply(*reply, frame);
  // Answers to later messages must not keep the oldest from timing out.
  if (effect == Window::Effect::settled_oldest) waiting_since_ = worker_.clock().last();
  if (effect >= Window::Effect::settled) on_progress();
  if (effect != Window::Effect::stray) return;

  has_answered_astray_ = true;
  if (!is_positive(reply->code)) {
    output_.report(Severity::warning,
                   text::join(in_use_->connection().peer(), " answered ", to_string(reply->code),
                              " to control id ", text::quote(reply->control_id),
                              ", which is not awaiting an answer"));
  }
}

void Sender::warn(const std::string& what) {
  if (!stray_warning_.try_begin(worker_.clock())) return;
  output_.report(Severity::warning, in_use_->connection().peer() + " " + what);
}

void Sender::on_progress() {
  if (!std::exchange(has_progressed_, true)) in_use_->on_progress();
}

void Sender::settle() {
  if (window_.is_set_back()) recover_window();
  output_.wake();
}

void Sender::recover_window() {
  if (const auto setback = window_.put_back()) setback->befall(output_, hold_timer_);
}

// Set once and moved on when it fires, so that answering a message costs the timers nothing.
void Sender::on_answer_timer() {
  if (!window_.awaits_answer()) return;
  const Ticks deadline = waiting_since_ + worker_.clock().ticks(answer_timeout_);
  if (deadline > worker_.clock().last()) return answer_timer_.set(deadline);
  // Only a new connection makes sure that a late answer is not taken for a later message's.
  in_use_->hang_up(text::join(in_use_->connection().peer(), " sent no ", answer_name(), " within ",
                              text::duration(answer_timeout_), hint()));
}

// A peer that has answered and then closes is only keeping its connections short.
std::string Sender::failure_at_end(Link& link, int error) const {
  if (in_use_ != &link) return "";
  // In TLS 1.3 a server refuses a client's certificate only after the handshake.
  if (error == EPROTO)
    return tls_failure(link.connection().peer(), link.connection().socket().describe(error));
  const bool is_answered = listens_to(link);
  const bool has_failed = is_answered ? !has_progressed_ && !window_.empty()
                                      : written_ > begun_at_ && (error != 0 || !window_.empty());
  if (!has_failed) return "";
  const char* what = awaits_responses_ ? " closed the connection without responding"
                                       : " closed the connection without acknowledging";
  return text::join(
      link.connection().peer(),
      is_answered ? what : " broke the connection, and may have missed the last messages", hint(),
      error != 0 ? ": " + describe_errno(error) : "");
}

std::string_view Sender::hint() const noexcept {
  if (in_use_->connection().has_had_noise()) return " (it sent bytes without a start byte)";
  if (in_use_->connection().held() > 0) return " (it began a reply and did not finish it)";
  return has_answered_astray_ ? " (its MSA-2 named another control id)" : "";
}

}  // namespace segue::tcp
