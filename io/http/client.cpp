#include "io/http/client.hpp"

#include <algorithm>
#include <cerrno>
#include <stdexcept>
#include <utility>

#include "io/http/fields.hpp"

namespace segue::http {
namespace {

/// Enough of a refusal to tell what was wrong.
constexpr std::size_t longest_kept_refusal = std::size_t{1} << 20;

bool is_passing(unsigned code) noexcept { return code == 408 || code == 429 || code / 100 == 5; }

}  // namespace

Client::Client(Output& output, Mode mode, const ClientOptions& own, tcp::Options options)
    : output_(output),
      worker_(output.worker()),
      wants_responses_(mode == Mode::out_in),
      options_(std::move(options)),
      also_retried_(own.also_retry),
      requests_(own),
      response_timer_(worker_.timers(),
                      [this] {
                        link_->hang_up(text::join(link_->peer(), " sent no response within ",
                                                  text::duration(options_.reply_timeout)));
                      }),
      hold_timer_(worker_.timers(), [this] { output_.wake(); }),
      links_(worker_),
      endpoint_(tcp::Endpoint::make(tcp::Side::client, output, options_,
                                    [this](io::Socket::Handle socket, const io::Address& peer) {
                                      link_ = &links_.add(*this, std::move(socket), peer);
                                      output_.wake();
                                    })) {}

void Client::start() {
  refusals_.clear();
  endpoint_->open();
}

void Client::stop() {
  endpoint_->close();
  hold_timer_.cancel();
  if (request_) {
    output_.report(Severity::warning, text::join("stopped waiting for the response of message ",
                                                 request_.id(), ", which the receiver may have"));
  }
  if (link_ != nullptr) link_->hang_up("");
}

void Client::offer(Batch& messages) {
  while (!messages.empty() && link_ != nullptr && !request_ && !hold_timer_.is_set() &&
         output_.is_running()) {
    request_ = messages.pop();
    try {
      requests_.write(request_, link_->socket().write());
      request_end_ = link_->socket().outgoing().queued();
      await_response();
    } catch (const std::runtime_error& error) {
      output_.reject({.message = std::exchange(request_, {}), .cause = error.what()});
    }
  }
}

// From the last byte sent, as a receiver cannot answer a large request while it is still arriving.
void Client::await_response() {
  if (request_) response_timer_.set(worker_.after(options_.reply_timeout));
}

void Client::settle(const Head& head, std::string_view body, const std::string& flaw) {
  response_timer_.cancel();
  endpoint_->on_progress();
  if (head.status / 100 != 2) return on_refusal(head, body);
  Message message = std::exchange(request_, {});
  if (!refusals_.empty()) refusals_.erase(message.id());
  if (!wants_responses_) return output_.delivered(message);
  // Asking again would only bring the same response, and hold up the queue for ever.
  if (!flaw.empty()) {
    return output_.reject(
        {.message = std::move(message),
         .cause =
             "the receiver has had this request, but the response cannot be used, as " + flaw});
  }
  message.set(status_key_, std::to_string(head.status));
  set_type(message, head["Content-Type"]);
  output_.answered(message, body);
}

void Client::on_refusal(const Head& head, std::string_view body) {
  const MessageId id = request_.id();
  const std::int64_t times = ++refusals_[id];
  std::string cause(
      text::trim(text::join("the receiver answered ", head.status, " ", reason_for(head.status))));
  if (times > 1) cause += text::join(" (", times, " refusals)");
  auto delay = backoff(options_.send_retry, times);
  const bool is_retried = is_passing(head.status) ||
                          std::ranges::contains(also_retried_, static_cast<int>(head.status));
  if (!is_retried || (!delay && options_.on_exhausted != tcp::Exhausted::stop)) {
    refusals_.erase(id);
    return output_.reject({.message = std::exchange(request_, {}),
                           .cause = std::move(cause),
                           .reply = std::string(body.substr(0, longest_kept_refusal))});
  }
  put_back();
  if (delay) {
    delay = std::max(*delay, delay_of(head["Retry-After"],
                                      WallTime(std::chrono::nanoseconds(worker_.arrival_ns()))));
  }
  Setback{delay, text::join("message ", id, ": ", cause)}.befall(output_, hold_timer_);
}

void Client::put_back() {
  response_timer_.cancel();
  if (request_) output_.put_back(Batch(std::exchange(request_, {})));
}

Client::Link::Link(Client& owner, io::Socket::Handle socket, const io::Address& peer)
    : Connection(owner.output_, std::move(socket), peer),
      owner_(owner),
      responses_(Reader::Reads::responses, owner.options_.max_frame) {}

void Client::Link::hang_up(const std::string& failure) {
  disconnect();
  owner_.links_.remove(*this);
  owner_.link_ = nullptr;
  owner_.put_back();
  failure.empty() ? owner_.endpoint_->on_closed() : owner_.endpoint_->on_failed(failure);
}

void Client::Link::on_data(std::string_view bytes) {
  // Some servers say 408 before they close an idle connection.
  if (!owner_.request_) return hang_up("");
  reader().read(responses_, bytes, [this](const io::Cut& cut) { return take(cut); });
  count_pending();
  if (held() > 3 * (owner_.options_.max_frame + Reader::max_head))
    return hang_up(peer() + " sent far more than a response");
  // What follows a response must not be taken for the next one.
  if (owner_.link_ == nullptr && held() > 0) is_spent_ = true;
  if (is_spent_) return hang_up(failure_);
  if (std::exchange(owner_.link_, this) == nullptr) owner_.output_.wake();
}

void Client::Link::on_sent() {
  owner_.await_response();
  if (held() > 0 && has_sent_all()) on_data({});
}

/// `flaw` is why its body cannot be used, if it cannot.
bool Client::Link::take(const io::Cut& cut, std::string flaw) {
  if (cut.kind == io::Cut::Kind::filler) return true;
  if (owner_.link_ == nullptr) return false;
  const Head& head = responses_.head();
  const bool is_unfit = cut.kind == io::Cut::Kind::unfit;
  if (is_unfit) flaw = responses_.fault().why;
  if (!is_unfit && head.status / 100 == 1) return true;
  // A receiver may accept a request by its head, and go on reading. One that refuses will not.
  const bool is_accepted = responses_.has_head() && head.status / 100 == 2;
  if (is_accepted && !has_sent_all() && !is_unfit) return false;
  is_spent_ = is_unfit || !head.keeps_alive || !has_sent_all();
  if (is_unfit) owner_.output_.wire().broken_frames.add();
  if (!responses_.has_head() || (is_accepted && !has_sent_all())) {
    failure_ = text::join("cannot read the response of ", peer(), ", as ", flaw);
    return false;
  }
  has_been_answered_ = true;
  owner_.link_ = nullptr;  // Routes may run from here on, and their requests must wait.
  if (const auto coding = head.other_than("Content-Encoding", "identity");
      coding && !cut.content.empty())
    flaw = "its Content-Encoding is " + text::quote(*coding);
  owner_.settle(head, cut.content, flaw);
  return !is_unfit;
}

void Client::Link::on_end(int error) {
  const auto body =
      error == 0 && owner_.request_ ? responses_.body_at_end(reader().rest()) : std::nullopt;
  if (body) {
    take({io::Cut::Kind::frame, 0, *body},
         socket().is_cut_short() ? "it has no length, and TLS was not closed properly after it"
                                 : "");
  } else if (owner_.request_ && held() > 0 && responses_.has_head()) {
    take({io::Cut::Kind::frame}, "it was cut short");  // Its status stands.
  }
  if (owner_.request_ && held() > 0 && !has_sent_all())
    return hang_up(peer() + " answered and closed the connection before it had the whole request");
  // In TLS 1.3 a server refuses a client's certificate only after the handshake.
  if (error == EPROTO) return hang_up(tcp::tls_failure(peer(), socket().describe(error)));
  // A server may close a connection that has been idle just as a request sets out.
  const bool has_failed = owner_.request_ && (!has_been_answered_ || held() > 0);
  hang_up(has_failed ? text::join(peer(), " closed the connection without ",
                                  held() > 0 ? "finishing its response" : "responding")
                     : "");
}

}  // namespace segue::http
