#pragma once

#include <sys/epoll.h>

#include <array>
#include <chrono>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <segue/framing.hpp>

#include "io/formats/hl7/acknowledgement.hpp"
#include "io/framing/frame_reader.hpp"
#include "io/reactor/descriptor.hpp"
#include "kernel/runtime/fifo.hpp"
#include "tools/load/target.hpp"

namespace segue::load {

enum class Reply : std::uint8_t {
  hl7,  ///< An acknowledgement that names its message.
  any,  ///< One frame for each message, in order. A far end echoes the message.
  none,
};

struct Senders {
  Framing framing{};
  Reply reply = Reply::hl7;

  // For replies that are not HL7.
  std::optional<Framing> reply_framing{};
  std::function<bool(std::string_view)> is_positive{};
};

struct FarEnd {
  Framing framing{};
  Reply reply = Reply::hl7;
  Bytes bytes = Bytes::must_stay;

  /// Makes it a slow receiver, which takes this long over each reply.
  std::chrono::nanoseconds delay{};
};

/// Whatever is behind some TCP connections, and may deliver to others.
class SocketTarget final : public Target {
 public:
  /// Throws `std::invalid_argument` if the script does not suit the framing, the replies or the
  /// far end.
  SocketTarget(const Script& script, std::size_t streams, Senders senders,
               std::optional<FarEnd> far_end = {});

  /// Once for each stream.
  void add_sender(io::Descriptor socket);

  // For the far end.
  void add_receiver(io::Descriptor socket);
  void add_listener(io::Descriptor socket);

  /// Closes every connection. A later step can only wait for what is under way.
  void hang_up();

  [[nodiscard]] End end() const override;
  [[nodiscard]] bool sends_replies() const override { return options_.reply != Reply::none; }
  std::uint64_t send(Serial first, std::uint64_t count) override;
  void await(std::chrono::nanoseconds timeout) override;
  bool serve() override;

 private:
  enum class Role : std::uint8_t { sender, receiver, listener };

  struct Link {
    Link(io::Descriptor descriptor, Role part, const io::Framer& its_framer)
        : socket(std::move(descriptor)), role(part), framer(its_framer) {}

    io::Descriptor socket;
    Role role;
    const io::Framer& framer;
    io::FrameReader reader;
    std::size_t stream = 0;
    io::ByteBuffer out{std::size_t{1} << 20};
    std::uint32_t events = EPOLLIN;
    std::uint64_t untaken = 0;  // Of the messages in `out`, if no replies come.
  };

  struct Withheld {
    Moment until = 0;
    Link* link = nullptr;
    std::string reply{};
  };

  Link& add(io::Descriptor socket, Role role);
  void write(Link& link);
  bool read(Link& link);
  void take_reply(const Link& link, std::string_view frame);
  void take_message(Link& link, std::string_view frame);
  void close(Link& link, const std::string& how);

  const Script& script_;
  const Senders options_;
  const std::optional<FarEnd> far_end_;
  const io::Framer reply_framer_;
  const io::Framer far_framer_;
  std::vector<Script::Model> frames_;

  io::Descriptor epoll_;
  std::list<Link> links_;
  std::vector<Link*> senders_;
  std::vector<Link*> emptied_;  // Senders whose messages have all been taken.
  bool has_closed_links_ = false;
  Fifo<Withheld> withheld_;
  hl7::AckWriter ack_writer_;
  std::int64_t wall_ns_ = 0;
  std::array<epoll_event, 128> events_{};
  std::span<const epoll_event> ready_;
  std::vector<char> buffer_;
};

}  // namespace segue::load
