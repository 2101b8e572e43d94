#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/reactor/partial_frames.hpp"
#include "io/tcp/connection.hpp"
#include "io/tcp/dialect.hpp"
#include "io/tcp/sender.hpp"
#include "kernel/routing/input.hpp"

namespace segue::tcp {

class TcpInput;

/// One connection of an input. It reads only while its frames are being admitted and its
/// acknowledgements taken, so that the sender feels either as back pressure.
class Inbound final : public Connection,
                      public Sender::Link,
                      private Source,
                      private io::PartialFrames::Holder {
 public:
  Inbound(TcpInput& owner, io::Socket::Handle socket, const io::Address& peer);

  // For its dialect.

  /// In in-out mode, nothing more is then read until `reply`, or until the time for that is up.
  void admit(Input::Admission& gate, Message&& message) {
    if (takes_requests_) await_reply(message.id());
    gate.admit(std::move(message));
  }

  /// Whether the store can take so large a message. If not, that is counted and logged.
  [[nodiscard]] bool has_room_for(std::size_t size);

  /// Room to write an answer in. With a store, it is withheld until all that has been admitted is
  /// safe.
  [[nodiscard]] char* answer(std::size_t size);

  /// Closes once this frame has had its answer or reply.
  void take_no_more() noexcept { has_had_last_ = true; }

  // For its input.

  /// Returns why it cannot be sent, or null.
  const char* reply(const Message& message);

  /// Reads or pauses, as things stand.
  void steer_socket();

  /// Takes no more frames, and closes once the peer has the acknowledgements that it is owed.
  void stop();

  /// Closes now.
  void finish();

 private:
  enum class Phase : std::uint8_t {
    reading,
    at_gate,  // A whole frame waits for the throttle or the budget.
    clogged,  // The peer is not reading its acknowledgements.
    asking,   // Its request has not been answered.
    closing,
  };

  void on_data(std::string_view bytes) override;
  void on_sent() override;
  void on_end(int error) override;
  void resume() override;
  void on_flushed(std::uint64_t bytes) override;
  [[nodiscard]] bool is_stalled() const override;
  void evict() override;
  [[nodiscard]] bool is_at_gate() const noexcept override { return phase_ == Phase::at_gate; }

  [[nodiscard]] Connection& connection() noexcept override { return *this; }
  void hang_up(const std::string& failure) override;
  void on_progress() override;

  void await_reply(MessageId request);
  void read(std::string_view bytes);
  bool take_for_sender(std::string_view frame);
  [[nodiscard]] bool is_clogged() noexcept;
  void let_go();
  bool take(Input::Admission& gate, std::string_view frame);
  void account();
  void on_timer();
  void break_off(const std::string& why);
  void begin_closing();
  void continue_closing();
  [[nodiscard]] bool is_held_back() const noexcept;

  TcpInput& owner_;
  Input& input_;
  Worker& worker_;
  io::PartialFrames& partial_frames_;
  const std::shared_ptr<Dialect> dialect_;
  const bool takes_requests_;
  Phase phase_ = Phase::reading;
  bool has_had_last_ = false;
  bool peer_is_done_ = false;
  bool has_admitted_ = false;
  int error_ = 0;  // With which the peer ended.
  MessageId request_ = 0;
  std::size_t answers_held_up_ = 0;  // Their bytes, since the socket last had room.
  bool has_shut_down_ = false;
  io::ByteBuffer withheld_{io::tuning::kept_send_bytes};
  std::size_t counted_waiting_ = 0;
  QuietPeriod deaf_warning_{warning_interval};
  Ticks last_received_ = 0;
  Ticks last_sent_ = 0;
  Timer timer_;  // For an unfinished frame, for a reply, or while closing to look again.
};

}  // namespace segue::tcp
