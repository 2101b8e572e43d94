#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/declarations.hpp>
#include <segue/point_options.hpp>
#include <segue/tls.hpp>

/// Points on a NATS JetStream stream, which join engines on several machines. The client library
/// has threads of its own, and sets SIGPIPE to be ignored.
///
/// Any thread may call these. The point then runs on its worker.
namespace segue::nats {

/// The properties that an input gives each message. The id is the publisher's, if it gave one.
inline constexpr std::string_view subject = "nats:Subject";
inline constexpr std::string_view publisher_id = "nats:Id";

/// And those that say where another engine sent it from, and what its id is there.
inline constexpr std::string_view link_host = "link:Host";
inline constexpr std::string_view link_point = "link:Point";
inline constexpr std::string_view link_message = "link:Message";

/// A stream on disk. Neither has a default, as either can lose messages.
struct NewStream {
  std::size_t replicas = 0;
  std::chrono::nanoseconds max_age{};  ///< After this the broker drops a message, read or not.
};

struct Options {
  /// Each as `host:port`. Any one of a cluster will do.
  std::vector<std::string> servers{};
  std::optional<tls::Options> tls{};

  // One way to log in, or none.
  std::string token{};
  std::string username{};
  std::string password{};
  std::filesystem::path credentials{};  ///< A file with a JWT and its seed.

  /// For connecting, and for each answer of the broker.
  std::chrono::nanoseconds timeout = std::chrono::seconds(5);
  RetryOptions retry{};

  std::string stream{};
  std::optional<NewStream> create_stream{};  ///< If there is none yet.
  std::string subject{};

  /// With more than one, the subjects are `subject.0`, `subject.1` and so on.
  std::size_t partitions = 1;

  // For an output.

  /// Order is kept among messages with the same value of this property, which also chooses the
  /// partition. One message of each value is under way at a time, and at most `window` in all.
  std::string order_key{};
  std::size_t window = 1024;

  // For an input.

  /// The name under which the broker remembers how far it has read.
  std::string consumer{};

  /// The partitions that it reads. If empty, all.
  std::vector<int> take{};
};

/// In input or output mode.
PointType point(Options options);

}  // namespace segue::nats
