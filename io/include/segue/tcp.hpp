#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/declarations.hpp>
#include <segue/framing.hpp>
#include <segue/hl7.hpp>
#include <segue/point_options.hpp>

/// Any thread may call these. The point then runs on its worker.
namespace segue::tcp {

struct Security;

enum class Ack : std::uint8_t {
  automatic,   ///< `hl7` with MLLP framing in input and output mode, and otherwise `none`.
  hl7,         ///< One acknowledgement for every message.
  hl7_strict,  ///< Those that MSH-15 and MSH-16 ask for, which may be none or two.
  none,        ///< An output counts a message as delivered once the operating system has it.
};

/// What an output does with a message that is still refused after all retries.
enum class Exhausted : std::uint8_t {
  stop,         ///< Stop in error with the message first in the queue. Order is kept.
  error_queue,  ///< Set it aside, so that the rest can go on.
};

struct Options {
  /// `host:port` or `[IPv6]:port`. A server may ask for port 0 and read the port from its status.
  std::string address{};

  /// From `tls::server` or `tls::client`, in `<segue/tls.hpp>`.
  std::shared_ptr<const Security> tls{};

  /// For a server: who may connect, as `10.1.0.0/16` or single addresses. If empty, anyone may.
  std::vector<std::string> allow{};

  /// For a server, handshakes included. Any more are closed at once.
  std::optional<std::size_t> max_connections{};

  Framing framing = Framing::mllp();
  Ack ack = Ack::automatic;

  /// A frame is refused, and its connection closed, as soon as it is larger than this.
  std::size_t max_frame = std::size_t{64} << 20;

  /// How long an input waits for the next byte of an unfinished frame.
  std::chrono::nanoseconds frame_timeout = std::chrono::seconds(60);

  /// For each address that a client tries, and again for a handshake on either side.
  std::chrono::nanoseconds connect_timeout = std::chrono::seconds(10);

  /// For connecting and for listening.
  RetryOptions retry{};

  /// In in-out and out-in mode, how long a request waits for its reply. After that, an in-out point
  /// takes the next request, and an out-in point sends this one again on a new connection.
  std::chrono::nanoseconds reply_timeout = std::chrono::seconds(30);

  // The rest is for sending in output and bidirectional mode.

  /// Messages that may be unacknowledged at once. More is faster over a long link, but only 1 keeps
  /// order when the receiver refuses a message.
  std::size_t window = 1;

  /// For a client in output or out-in mode, each with a window of its own. Order is then kept only
  /// among messages with the same value of the property `order_key`.
  std::size_t connections = 1;
  std::string order_key{};

  /// After this long, the connection counts as failed and all that is unacknowledged is sent again.
  std::chrono::nanoseconds ack_timeout = std::chrono::seconds(30);

  /// The refusals that are retried. Any other sends the message to the error queue at once.
  std::vector<hl7::AckCode> retry_on{hl7::AckCode::ar, hl7::AckCode::ce};
  RetryOptions send_retry{.delay = std::chrono::seconds(1), .limit = 10};
  Exhausted on_exhausted = Exhausted::stop;

  /// Shown every frame that the receiver sends, on the worker. What it throws is reported.
  std::function<void(std::string_view reply)> on_reply{};
};

/// Listens. Except for replies, it sends to the client that has been connected longest.
PointType server(Options options);

/// Keeps its connections open.
PointType client(Options options);

}  // namespace segue::tcp
