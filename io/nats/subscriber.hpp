#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "io/nats/broker.hpp"
#include "io/nats/papers.hpp"

namespace segue::nats {

struct Delivery {
  Parcel parcel;
  std::uint64_t turn = 0;      ///< Among the consumer's deliveries, which count repeats too.
  std::uint64_t sequence = 0;  ///< In the stream.
  std::int64_t stored_ns = 0;
  std::uint64_t left = 0;  ///< Messages that were waiting behind it.
  bool is_first = true;
  Papers papers{};
  std::string flaw{};  ///< Why its papers cannot be read.
};

struct Haul {
  std::deque<Delivery> deliveries;  ///< In the stream's order, but for any that came before.
  std::string peer;
  bool has_more = false;
  std::string warning;
};

/// Reads one partition through a durable consumer, for a sideline alone.
///
/// What the broker has delivered to a reader that died, or into a connection that broke, it repeats
/// only after a while, and it goes on with later messages meanwhile. So after any gap in the
/// deliveries, nothing is passed on until all that the broker counts as unacknowledged is here.
class Subscriber {
 public:
  enum class Patience : std::uint8_t { none, some };

  Subscriber(Options options, std::size_t partition);

  // These throw `std::runtime_error`, and then it has no connection.

  Haul fetch(Patience patience);

  /// And all before it.
  void acknowledge(const Delivery& delivery);

  void disconnect() noexcept;

 private:
  using Info = Owned<jsConsumerInfo, jsConsumerInfo_Destroy>;
  using Moment = std::chrono::steady_clock::time_point;

  /// Returns any warning.
  std::string connect();
  [[nodiscard]] std::string inspect_stream(std::uint64_t delivered) const;
  [[nodiscard]] Info look_up() const;
  [[nodiscard]] Info create() const;
  void ask(std::int64_t most, Patience patience);
  std::deque<Delivery> collect();
  static void expect_plain_end(natsMsg& status);
  Delivery unwrap(Parcel parcel);
  void follow(Haul& haul, Patience patience);
  void catch_up(Haul& haul);
  void hold(Delivery&& delivery);
  void lose_track();

  const Options options_;
  const std::string subject_;
  const std::string consumer_;
  const Key subject_key_{subject};
  const Key id_key_{publisher_id};
  PaperReader reader_;
  std::optional<Broker> broker_;
  std::uint64_t requests_ = 0;
  std::int64_t asked_ = 0;  // For so many, which are yet to be collected.
  std::chrono::nanoseconds ack_wait_{};
  std::optional<std::uint64_t> next_turn_;  // None after a gap.
  std::uint64_t reached_ = 0;               // No sequence up to this is missing.
  std::map<std::uint64_t, Delivery> held_;  // Since the gap, by sequence.
  Moment repeats_due_;
};

}  // namespace segue::nats
