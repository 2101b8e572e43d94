#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "io/reactor/send_queue.hpp"

namespace segue::io {

/// Stands between a socket's user and the kernel. Both reactors then move its bytes in place of the
/// user's, and neither knows of TLS.
class Cipher {
 public:
  enum class Phase : std::uint8_t { greeting, open, closed_by_peer, failed };

  Cipher() = default;
  Cipher(const Cipher&) = delete;
  Cipher& operator=(const Cipher&) = delete;
  virtual ~Cipher() = default;

  /// Takes what has come, which may be nothing. The result lasts until this thread's next call.
  virtual std::string_view decrypt(std::string_view received) = 0;

  /// Adds a last word to the wire, so that the peer can tell the end from a cut.
  virtual void say_goodbye() noexcept = 0;

  /// Encrypts some of `clear`, unless the last lot is still on its way.
  void take_from(SendQueue& clear);

  /// What was taken counts as sent only once all that was made of it is.
  void note_sent(std::size_t bytes, SendQueue& clear) noexcept;

  /// What the peer has sent can still be read.
  void give_up_sending() noexcept {
    wire_.discard();
    taken_ = 0;
  }

  [[nodiscard]] Phase phase() const noexcept { return phase_; }
  [[nodiscard]] bool has_greeted() const noexcept { return has_greeted_; }
  [[nodiscard]] const std::string& failure() const noexcept { return failure_; }
  [[nodiscard]] SendQueue& wire() noexcept { return wire_; }

 protected:
  /// The most that is encrypted at once.
  static constexpr std::size_t record_bytes = std::size_t{16} << 10;

  virtual void encrypt(std::string_view record) = 0;

  void fail(std::string why) {
    phase_ = Phase::failed;
    failure_ = std::move(why);
  }
  void enter(Phase phase) noexcept {
    phase_ = phase;
    has_greeted_ |= phase == Phase::open;
  }

 private:
  Phase phase_ = Phase::greeting;
  bool has_greeted_ = false;
  std::string failure_;
  SendQueue wire_;
  std::size_t taken_ = 0;
  std::uint64_t taken_until_ = 0;  // On the wire.
};

}  // namespace segue::io
