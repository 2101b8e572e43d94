#include "tools/load/socket_target.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <segue/text.hpp>

#include "io/reactor/network.hpp"
#include "kernel/runtime/timespec.hpp"

namespace segue::load {
namespace {

/// Enough to pay for a system call, and little enough to stay in the cache.
constexpr std::size_t chunk_bytes = std::size_t{256} << 10;

constexpr std::size_t most_reads = 16;

constexpr std::size_t largest_frame = max_message_bytes;

bool must_wait() { return errno == EAGAIN || errno == EINTR; }
std::string last_error() { return std::generic_category().message(errno); }

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

}  // namespace

SocketTarget::SocketTarget(const Script& script, std::size_t streams, Senders senders,
                           std::optional<FarEnd> far_end)
    : Target(script, streams),
      script_(script),
      options_(std::move(senders)),
      far_end_(std::move(far_end)),
      reply_framer_(options_.reply_framing.value_or(options_.framing), largest_frame),
      far_framer_(far_end_ ? far_end_->framing : Framing(), largest_frame),
      epoll_(epoll_create1(EPOLL_CLOEXEC)),
      buffer_(chunk_bytes) {
  const io::Framer framer(options_.framing, largest_frame);
  for (const auto& [text, stamp_at] : script.models()) {
    require(framer.can_carry(text),
            "this framing cannot carry the messages: one holds a delimiter, or is too long for the "
            "length before it");
    require(options_.reply != Reply::hl7 || hl7::read_header(text).has_value(),
            "only HL7 with a control id can get an HL7 acknowledgement; see --ack");
    Script::Model& frame = frames_.emplace_back(std::string(framer.framed_size(text.size()), '\0'));
    framer.write(frame.text.data(), text);
    const std::size_t head_bytes = framer.framed_size(0) - options_.framing.end.size();
    if (stamp_at) frame.stamp_at = head_bytes + *stamp_at;
  }
}

void SocketTarget::add_sender(io::Descriptor socket) {
  Link& link = add(std::move(socket), Role::sender);
  link.stream = senders_.size();
  senders_.push_back(&link);
}

void SocketTarget::add_receiver(io::Descriptor socket) { add(std::move(socket), Role::receiver); }
void SocketTarget::add_listener(io::Descriptor socket) { add(std::move(socket), Role::listener); }

SocketTarget::Link& SocketTarget::add(io::Descriptor socket, Role role) {
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  io::Network::system().tune(socket.get());
  Link& link = links_.emplace_back(std::move(socket), role,
                                   role == Role::sender ? reply_framer_ : far_framer_);
  epoll_event event{.events = link.events, .data = {.ptr = &link}};
  if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, link.socket.get(), &event) != 0) {
    throw Broken("cannot watch a connection: " + last_error());
  }
  return link;
}

void SocketTarget::hang_up() {
  senders_.clear();
  emptied_.clear();
  withheld_ = {};
  links_.clear();
}

Target::End SocketTarget::end() const {
  if (far_end_) return End::arrived;
  return sends_replies() ? End::answered : End::taken;
}

std::uint64_t SocketTarget::send(Serial first, std::uint64_t count) {
  Link& link = *senders_.at(first.stream);
  if (!link.out.empty() && !sends_replies()) return 0;
  Serial serial = first;
  for (; serial.sequence - first.sequence < count && link.out.size() < chunk_bytes;
       ++serial.sequence) {
    const auto& [text, stamp_at] = frames_[script_.model_of(serial)];
    char* frame = link.out.extend(text.size());
    text.copy(frame, text.size());
    if (stamp_at) script_.write_stamp(serial, frame + *stamp_at);
  }
  if (!sends_replies()) link.untaken = serial.sequence - first.sequence;
  if ((link.events & EPOLLOUT) == 0) write(link);
  return serial.sequence - first.sequence;
}

void SocketTarget::write(Link& link) {
  if (link.out.empty()) return;
  const std::string_view bytes = link.out.view();
  const ssize_t sent = ::send(link.socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent < 0 && !must_wait()) return close(link, "broke (" + last_error() + ")");
  link.out.consume(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  if (link.out.empty() && link.untaken > 0) emptied_.push_back(&link);

  // A receiver that reads on while nobody takes its replies would gather them without end.
  const bool is_clogged = link.role == Role::receiver && link.out.size() > 64 * chunk_bytes;
  epoll_event event{.events = (is_clogged ? 0U : EPOLLIN) | (link.out.empty() ? 0U : EPOLLOUT),
                    .data = {.ptr = &link}};
  if (std::exchange(link.events, std::uint32_t{event.events}) != event.events) {
    epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, link.socket.get(), &event);
  }
}

void SocketTarget::await(std::chrono::nanoseconds timeout) {
  if (!emptied_.empty()) timeout = {};
  if (!withheld_.empty()) {
    timeout = std::min(timeout, std::chrono::nanoseconds(withheld_.front().until - now()));
  }
  const auto relative = to_timespec<timespec>(timeout);
  const int count = epoll_pwait2(epoll_.get(), events_.data(), static_cast<int>(events_.size()),
                                 &relative, nullptr);
  if (count < 0 && !must_wait()) throw Broken("cannot wait for the connections: " + last_error());
  ready_ = std::span(events_).first(static_cast<std::size_t>(std::max(count, 0)));
}

bool SocketTarget::serve() {
  for (const epoll_event& event : ready_) {
    Link& link = *static_cast<Link*>(event.data.ptr);
    if (link.role == Role::listener) {
      io::Descriptor accepted(accept4(link.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (accepted) add_receiver(std::move(accepted));
      continue;
    }
    // Reading comes before sending more, so that the target does not wait for its receiver.
    const bool is_readable = (event.events & ~std::uint32_t{EPOLLOUT}) != 0;
    for (std::size_t reads = 0; is_readable && reads < most_reads && read(link);) ++reads;
    if (link.socket) write(link);
  }
  while (!withheld_.empty() && withheld_.front().until <= books.looked_at) {
    const auto [until, link, reply] = withheld_.pop();
    if (!link->socket) continue;
    far_framer_.write(link->out.extend(far_framer_.framed_size(reply.size())), reply);
    write(*link);
  }
  for (Link* link : emptied_) books.take(link->stream, std::exchange(link->untaken, 0));
  emptied_.clear();
  if (withheld_.empty() && std::exchange(has_closed_links_, false)) {
    links_.remove_if([](const Link& link) { return !link.socket; });
  }
  return !ready_.empty();
}

/// Returns whether there may be more.
bool SocketTarget::read(Link& link) {
  const ssize_t size = recv(link.socket.get(), buffer_.data(), buffer_.size(), 0);
  if (size == 0) close(link, "was closed by the target");
  if (size < 0 && !must_wait()) close(link, "broke (" + last_error() + ")");
  if (size <= 0 || (link.role == Role::sender && !sends_replies())) return false;
  books.looked_at = now();
  wall_ns_ = std::chrono::system_clock::now().time_since_epoch().count();
  link.reader.read(link.framer, {buffer_.data(), static_cast<std::size_t>(size)},
                   [&](const io::Cut& cut) {
                     if (cut.kind == io::Cut::Kind::frame) [[likely]] {
                       link.role == Role::sender ? take_reply(link, cut.content)
                                                 : take_message(link, cut.content);
                     } else if (cut.kind == io::Cut::Kind::unfit) {
                       throw Broken("the target sent a frame of over 1 GiB; is the framing right?");
                     } else if (cut.kind != io::Cut::Kind::filler) {
                       ++books.faults.damaged;
                     }
                     return true;
                   });
  return size > std::ssize(buffer_) / 4;
}

void SocketTarget::take_reply(const Link& link, std::string_view frame) {
  if (options_.reply == Reply::any) {
    return books.answer_oldest(link.stream, !options_.is_positive || options_.is_positive(frame));
  }
  const std::optional<hl7::Reply> reply = hl7::read_reply(frame);
  books.answer(reply ? reply->control_id : "", reply && is_positive(reply->code));
}

inline void SocketTarget::take_message(Link& link, std::string_view frame) {
  books.arrive(frame, far_end_->bytes);
  if (far_end_->reply == Reply::none) return;
  std::string_view reply = frame;
  if (far_end_->reply == Reply::hl7) {
    const std::optional<hl7::Header> header = hl7::read_header(frame);
    reply =
        ack_writer_.write(header.value_or(hl7::Header()),
                          header ? hl7::AckCode::aa : hl7::AckCode::ar, books.arrived, wall_ns_);
  }
  if (far_end_->delay.count() == 0) {
    return far_framer_.write(link.out.extend(far_framer_.framed_size(reply.size())), reply);
  }
  const Moment free_at = withheld_.empty() ? books.looked_at : withheld_.back().until;
  withheld_.push({free_at + far_end_->delay.count(), &link, std::string(reply)});
}

// A target may come and go at the far end as it likes.
void SocketTarget::close(Link& link, const std::string& how) {
  if (link.role == Role::sender) {
    throw Broken(text::join("connection ", link.stream + 1, " ", how, " after ",
                            books.streams[link.stream].sent, " messages"));
  }
  link.socket = io::Descriptor();
  has_closed_links_ = true;
}

}  // namespace segue::load
