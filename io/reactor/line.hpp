#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kernel/routing/backoff.hpp"
#include "kernel/routing/component.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::io {

/// What a worker knows of something that its sideline reaches: whether that works, and any
/// connection to it.
class Line {
 public:
  Line(Component& point, const RetryOptions& retry) noexcept
      : point_(point), outage_(point, retry) {}

  void open() noexcept {
    outage_.end();
    state_ = State::untried;
  }
  void close() { set_peer(""); }

  /// `peer` is empty where there are no connections.
  void on_success(const std::string& peer) {
    state_ = State::working;
    if (!peer.empty() && peer != peer_) point_.report(Severity::info, "connected to " + peer);
    if (outage_.end()) point_.report(Severity::info, "messages flow again");
    set_peer(peer);
  }

  /// As `Outage::retry`.
  void on_failure(const std::string& why, Timer& timer) {
    state_ = State::failing;
    close();
    outage_.retry(why, timer);
  }

  [[nodiscard]] bool is_untried() const noexcept { return state_ == State::untried; }
  [[nodiscard]] bool works() const noexcept { return state_ == State::working; }
  void add_to(std::vector<ConnectionStatus>& all) const {
    const Clock& clock = point_.worker().clock();
    if (!peer_.empty()) all.push_back({peer_, clock.duration(clock.last() - since_)});
  }

 private:
  enum class State : std::uint8_t { untried, working, failing };

  void set_peer(const std::string& peer) {
    if (peer == peer_) return;
    if (peer.empty()) point_.wire().connections.subtract();
    if (std::exchange(peer_, peer).empty()) point_.wire().connections.add();
    since_ = point_.worker().clock().last();
  }

  Component& point_;
  Outage outage_;
  std::string peer_;
  Ticks since_ = 0;
  State state_ = State::failing;
};

}  // namespace segue::io
