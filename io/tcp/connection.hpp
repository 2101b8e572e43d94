#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <segue/text.hpp>

#include "io/framing/frame_reader.hpp"
#include "io/reactor/socket.hpp"
#include "kernel/routing/component.hpp"
#include "kernel/runtime/quiet_period.hpp"
#include "kernel/runtime/timers.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::tcp {

/// What inputs and outputs have in common: a socket, its frames, and what is said about the rest.
class Connection : protected io::Socket::Handler {
 public:
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  [[nodiscard]] bool is_open() const noexcept { return socket_ != nullptr; }
  [[nodiscard]] io::Socket& socket() const noexcept { return *socket_; }
  [[nodiscard]] std::string peer() const { return peer_.to_string(); }
  [[nodiscard]] std::size_t held() const noexcept { return reader_.held(); }
  [[nodiscard]] bool has_had_noise() const noexcept { return noise_warning_.has_ever_begun(); }
  [[nodiscard]] ConnectionStatus status() const;

 protected:
  [[nodiscard]] virtual bool is_at_gate() const noexcept { return false; }

  Connection(Component& point, io::Socket::Handle socket, const io::Address& peer);

  [[nodiscard]] io::FrameReader& reader() noexcept { return reader_; }

  /// Counts and reports filler, noise and abandoned frames.
  void pass_over(const io::Cut& cut);

  /// Brings the point's count of pending bytes up to date.
  void count_pending() noexcept;

  /// Closes the socket at once. It may be called while reading.
  void disconnect() noexcept;

  static constexpr std::chrono::seconds warning_interval{1};

  template <class... Parts>
  void warn(QuietPeriod& quiet, const Parts&... parts) {
    if (!quiet.try_begin(point_.worker().clock())) return;
    point_.report(Severity::warning, text::join(peer(), " ", parts...));
  }

 private:
  Component& point_;
  io::Socket::Handle socket_;
  io::FrameReader reader_;
  std::size_t counted_pending_ = 0;
  QuietPeriod noise_warning_{warning_interval};
  QuietPeriod abandoned_warning_{warning_interval};
  io::Address peer_;
  Ticks opened_ = point_.worker().clock().last();
};

/// A point's connections, oldest first. One that has closed may still be running, so it is
/// destroyed a poll later.
template <class Member>
class Connections {
 public:
  explicit Connections(Worker& worker) : sweeper_(worker.timers(), [this] { closed_.clear(); }) {}

  template <class... Arguments>
  Member& add(Arguments&&... arguments) {
    Member& member = open_.emplace_back(std::forward<Arguments>(arguments)...);
    places_.emplace(&member, std::prev(open_.end()));
    return member;
  }

  void remove(const Member& member) {
    closed_.splice(closed_.end(), open_, places_.extract(&member).mapped());
    sweeper_.set(0);
  }

  /// `visit` may remove the member that it is given.
  template <class Visit>
  void for_each(Visit visit) {
    for (auto next = open_.begin(); next != open_.end();) visit(*next++);
  }

  [[nodiscard]] bool empty() const noexcept { return open_.empty(); }
  [[nodiscard]] std::size_t size() const noexcept { return open_.size(); }

  [[nodiscard]] std::vector<ConnectionStatus> status() const {
    std::vector<ConnectionStatus> all;
    for (const Member& member : open_) all.push_back(member.status());
    return all;
  }

 private:
  std::list<Member> open_;
  std::list<Member> closed_;
  std::unordered_map<const Member*, typename std::list<Member>::iterator> places_;
  Timer sweeper_;
};

}  // namespace segue::tcp
