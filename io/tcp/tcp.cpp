#include <segue/tcp.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include <segue/text.hpp>

#include "io/tcp/framed_dialect.hpp"
#include "io/tcp/replier.hpp"
#include "io/tcp/subnet.hpp"
#include "io/tcp/tcp_input.hpp"
#include "io/tcp/tcp_output.hpp"
#include "kernel/routing/requirements.hpp"
#include "kernel/routing/spread.hpp"

namespace segue::tcp {
namespace {

/// An answer that comes out of order is searched for through the whole window.
constexpr std::size_t largest_window = 65536;

std::vector<Problem> problems_of(const Options& options, Side side, Mode mode) {
  std::vector<Problem> problems = io::check(options.framing);
  std::ranges::move(check(options.retry, "retry"), std::back_inserter(problems));
  std::ranges::move(check(options.send_retry, "send_retry"), std::back_inserter(problems));
  const Requirements require(problems);

  const std::optional<HostAndPort> address = HostAndPort::parse(options.address);
  require(address.has_value(), "address",
          text::join(options.address.empty() ? "is missing" : "is " + text::quote(options.address),
                     R"(; it must be host:port, such as "127.0.0.1:2575" or "[::1]:2575")"));
  require(side == Side::server || !address || address->port != 0, "address",
          "needs a port from 1 to 65535");
  if (options.tls) std::ranges::copy(options.tls->problems, std::back_inserter(problems));
  require(!options.tls || options.tls->side == side, "tls", "is that of the other side");
  for (const std::string& subnet : options.allow) {
    require(Subnet::parse(subnet).has_value(), "allow",
            text::join("has ", text::quote(subnet),
                       R"(, which is no address or range such as "10.1.0.0/16")"));
  }
  require(side == Side::server || options.allow.empty(), "allow", "is for a server");
  require(side == Side::server || !options.max_connections, "max_connections", "is for a server");
  require(options.max_connections != 0U, "max_connections", "must be at least 1");
  require(options.max_frame > 0 && options.max_frame <= max_message_bytes, "max_frame",
          "must be from 1 byte to 1 GiB");
  require(options.window > 0 && options.window <= largest_window, "window",
          "must be from 1 to 65,536");
  require(std::ranges::none_of(options.retry_on, hl7::is_positive), "retry_on",
          "may hold only AE, AR, CE and CR");
  require(options.frame_timeout.count() > 0, "frame_timeout", "must be longer than zero");
  require(options.connect_timeout.count() > 0, "connect_timeout", "must be longer than zero");
  require(options.ack_timeout.count() > 0, "ack_timeout", "must be longer than zero");
  require(options.reply_timeout.count() > 0, "reply_timeout", "must be longer than zero");
  require(options.connections > 0 && options.connections <= Spread::most_lanes, "connections",
          "must be from 1 to 64");
  if (options.connections > 1) {
    require(side == Side::client && !has_input(mode), "connections",
            "is for a client in output or out-in mode");
    require(!options.order_key.empty(), "connections",
            "needs order_key: the property, such as a patient's id, within which order is kept");
  }
  const bool has_replies = mode == Mode::in_out || mode == Mode::out_in;
  require(!has_replies || options.ack == Ack::none, "ack",
          "must be none in in-out and out-in mode, where the reply is the answer");
  require(!has_replies || options.window == 1, "window", "must be 1 in in-out and out-in mode");
  return problems;
}

/// Functions cannot be compared.
std::string identity_of(const Options& options, Side side) {
  const auto& [address, tls, allow, max_connections, framing, ack, max_frame, frame_timeout,
               connect_timeout, retry, reply_timeout, window, connections, order_key, ack_timeout,
               retry_on, send_retry, on_exhausted, on_reply] = options;
  if (on_reply) return "";
  std::string identity =
      text::join("tcp", text::quote(framing.start), text::quote(framing.end), address);
  const auto add = [&identity](auto... numbers) {
    ((identity += ' ' + std::to_string(static_cast<std::int64_t>(numbers))), ...);
  };
  add(side, framing.kind, framing.length_bytes, framing.byte_order, ack, max_frame, window,
      on_exhausted);
  add(frame_timeout.count(), connect_timeout.count(), reply_timeout.count(), ack_timeout.count());
  identity += segue::identity_of(retry) + segue::identity_of(send_retry);
  std::ranges::for_each(retry_on, add);
  add(max_connections.value_or(0), connections);
  identity += order_key;
  for (const std::string& subnet : allow) identity += text::quote(subnet);
  if (tls) identity += tls->identity;
  return identity;
}

std::unique_ptr<OutputDriver> make_output(Output& output, TcpInput* input, Side side, Mode mode,
                                          const Options& options) {
  if (input == nullptr) {
    return Spread::make(options.connections, options.order_key,
                        [&] { return std::make_unique<TcpOutput>(output, side, mode, options); });
  }
  if (mode == Mode::in_out) return std::make_unique<Replier>(output, *input);
  auto sender = std::make_unique<Sender>(output, mode, options);
  input->share_with(*sender);
  return sender;
}

Drivers make_drivers(Options options, Side side, Mode mode) {
  if (options.ack == Ack::automatic) {
    const bool is_one_way = mode == Mode::input || mode == Mode::output;
    options.ack = is_one_way && options.framing == Framing::mllp() ? Ack::hl7 : Ack::none;
  }
  return {.make_input =
              [=](Input& input) {
                return std::make_unique<TcpInput>(input, side, mode, options,
                                                  framed_dialect(input, options));
              },
          .make_output =
              [=](Output& output, InputDriver* input) {
                return make_output(output, static_cast<TcpInput*>(input), side, mode, options);
              },
          .address = options.address,
          .certificate_expiry = options.tls ? options.tls->expiry : std::nullopt,
          .problems = problems_of(options, side, mode),
          .acknowledges = options.ack != Ack::none || mode == Mode::in_out,
          .identity = identity_of(options, side)};
}

}  // namespace

PointType server(Options options) {
  return std::bind_front(make_drivers, std::move(options), Side::server);
}
PointType client(Options options) {
  return std::bind_front(make_drivers, std::move(options), Side::client);
}

}  // namespace segue::tcp
