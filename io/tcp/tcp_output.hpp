#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/tcp/endpoint.hpp"
#include "io/tcp/sender.hpp"

namespace segue::tcp {

/// A sender with connections of its own, for output and out-in mode.
class TcpOutput final : public Sender {
 public:
  TcpOutput(Output& output, Side side, Mode mode, Options options);

  void start() override;
  void stop() override;
  [[nodiscard]] bool is_starting() const override { return endpoint_->is_starting(); }
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override {
    return connections_.status();
  }

 private:
  class Outbound final : public Connection, public Link {
   public:
    Outbound(TcpOutput& owner, io::Socket::Handle socket, const io::Address& peer);

    void hang_up(const std::string& failure) override;

   private:
    [[nodiscard]] Connection& connection() noexcept override { return *this; }
    void on_progress() override { owner_.endpoint_->on_progress(); }
    void on_data(std::string_view bytes) override;
    void on_sent() override { owner_.on_written(*this); }
    void on_end(int error) override { hang_up(owner_.failure_at_end(*this, error)); }

    TcpOutput& owner_;
  };

  Connections<Outbound> connections_;
  std::unique_ptr<Endpoint> endpoint_;
};

}  // namespace segue::tcp
