#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <segue/tcp.hpp>

#include "io/tcp/connection.hpp"
#include "io/tcp/dialect.hpp"
#include "io/tcp/endpoint.hpp"
#include "io/tcp/inbound.hpp"
#include "kernel/routing/input.hpp"

namespace segue::tcp {

/// Takes messages from any number of connections, in whatever dialect they speak.
class TcpInput final : public InputDriver {
 public:
  TcpInput(Input& input, Side side, Mode mode, Options options, Dialect::Supply dialects);

  void start() override;
  void stop() override;
  void close() override;
  [[nodiscard]] bool is_closing() const override { return !connections_.empty(); }
  [[nodiscard]] bool is_starting() const override { return endpoint_->is_starting(); }
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override {
    return connections_.status();
  }

  bool wind_down() override;

  /// In bidirectional mode, it gets the use of the connections.
  void share_with(Sender& sender) noexcept { sender_ = &sender; }

  /// In in-out mode. Returns why the reply cannot be sent, or null.
  const char* reply(const Message& message);
  [[nodiscard]] bool has_askers() const noexcept { return !askers_.empty(); }

 private:
  friend class Inbound;

  /// Whole frames that wait at the gate are outside the budget, and any connection could bring a
  /// large one. So once they hold as much as the budget, no more are begun.
  [[nodiscard]] bool is_crowded() const noexcept {
    return waiting_bytes_ > input_.options().memory_budget;
  }
  [[nodiscard]] bool expects_waits() const noexcept {
    return waiting_bytes_ > 0 || is_limited(input_.options().throttle);
  }
  void count_waiting(std::size_t before, std::size_t now);

  Input& input_;
  const Options options_;
  const Dialect::Supply dialects_;
  const bool is_server_;
  const bool takes_requests_;
  bool is_deaf_ = false;
  Sender* sender_ = nullptr;
  std::unordered_map<MessageId, Inbound*> askers_;  // By the id of their request.
  std::size_t waiting_bytes_ = 0;
  Timer crowding_timer_;
  Connections<Inbound> connections_;
  std::unique_ptr<Endpoint> endpoint_;
};

}  // namespace segue::tcp
