#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include <segue/http.hpp>

#include "io/http/reader.hpp"
#include "io/http/requests.hpp"
#include "io/tcp/endpoint.hpp"
#include "kernel/routing/output.hpp"

namespace segue::http {

/// Sends one request at a time over one connection, and acts on the status of its response.
class Client final : public OutputDriver {
 public:
  Client(Output& output, Mode mode, const ClientOptions& own, tcp::Options options);

  void start() override;
  void stop() override;
  void offer(Batch& messages) override;
  [[nodiscard]] bool is_busy() const override { return static_cast<bool>(request_); }
  [[nodiscard]] bool is_starting() const override { return endpoint_->is_starting(); }
  [[nodiscard]] std::vector<ConnectionStatus> connections() const override {
    return links_.status();
  }

 private:
  class Link final : public tcp::Connection {
   public:
    Link(Client& owner, io::Socket::Handle socket, const io::Address& peer);

    /// `failure` is empty for an ordinary end.
    void hang_up(const std::string& failure);

   private:
    void on_data(std::string_view bytes) override;
    void on_sent() override;
    void on_end(int error) override;
    bool take(const io::Cut& cut, std::string flaw = {});
    [[nodiscard]] bool has_sent_all() const noexcept {
      return socket().outgoing().sent() >= owner_.request_end_;
    }

    Client& owner_;
    Reader responses_;
    bool has_been_answered_ = false;
    bool is_spent_ = false;
    std::string failure_;
  };

  void await_response();
  void settle(const Head& head, std::string_view body, const std::string& flaw);
  void on_refusal(const Head& head, std::string_view body);
  void put_back();

  Output& output_;
  Worker& worker_;
  const bool wants_responses_;
  const tcp::Options options_;
  const Key status_key_{status};
  const std::vector<int> also_retried_;
  Requests requests_;
  Message request_;                // Until it has had its response.
  std::uint64_t request_end_ = 0;  // In the stream.
  std::unordered_map<MessageId, std::int64_t> refusals_;
  Timer response_timer_;
  Timer hold_timer_;  // Nothing is sent while it is set.
  Link* link_ = nullptr;
  tcp::Connections<Link> links_;
  std::unique_ptr<tcp::Endpoint> endpoint_;
};

}  // namespace segue::http
