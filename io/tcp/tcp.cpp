#include <segue/tcp.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include <segue/text.hpp>

#include "io/tcp/replier.hpp"
#include "io/tcp/tcp_input.hpp"
#include "io/tcp/tcp_output.hpp"

namespace segue::tcp {
namespace {

/// An answer that comes out of order is searched for through the whole window.
constexpr std::size_t largest_window = 65536;

std::vector<Problem> problems_of(const Options& options, Side side, Mode mode) {
  std::vector<Problem> problems = io::check(options.framing);
  std::ranges::move(check(options.retry, "retry"), std::back_inserter(problems));
  std::ranges::move(check(options.send_retry, "send_retry"), std::back_inserter(problems));
  const auto require = [&](bool holds, const std::string& setting, const std::string& rule) {
    if (!holds) problems.push_back({setting, setting + " " + rule});
  };

  const std::optional<HostAndPort> address = HostAndPort::parse(options.address);
  require(address.has_value(), "address",
          text::join(options.address.empty() ? "is missing" : "is " + text::quote(options.address),
                     R"(; it must be host:port, such as "127.0.0.1:2575" or "[::1]:2575")"));
  require(side == Side::server || !address || address->port != 0, "address",
          "needs a port from 1 to 65535");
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
  const bool has_replies = mode == Mode::in_out || mode == Mode::out_in;
  require(!has_replies || options.ack == Ack::none, "ack",
          "must be none in in-out and out-in mode, where the reply is the answer");
  require(!has_replies || options.window == 1, "window", "must be 1 in in-out and out-in mode");
  return problems;
}

/// Functions cannot be compared.
std::string identity_of(const Options& options, Side side) {
  const auto& [address, framing, ack, max_frame, frame_timeout, connect_timeout, retry,
               reply_timeout, window, ack_timeout, retry_on, send_retry, on_exhausted, on_reply] =
      options;
  if (on_reply) return "";
  std::string identity =
      text::join("tcp", text::quote(framing.start), text::quote(framing.end), address);
  const auto add = [&identity](auto... numbers) {
    ((identity += ' ' + std::to_string(static_cast<std::int64_t>(numbers))), ...);
  };
  add(side, framing.kind, framing.length_bytes, framing.byte_order, ack, max_frame, window,
      on_exhausted);
  add(frame_timeout.count(), connect_timeout.count(), reply_timeout.count(), ack_timeout.count());
  for (const auto& [policy, delay, max_delay, limit] : {retry, send_retry}) {
    add(policy, delay.count(), max_delay.count(), limit);
  }
  std::ranges::for_each(retry_on, add);
  return identity;
}

std::unique_ptr<OutputDriver> make_output(Output& output, TcpInput* input, Side side, Mode mode,
                                          const Options& options) {
  if (input == nullptr) return std::make_unique<TcpOutput>(output, side, mode, options);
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
              [=](Input& input) { return std::make_unique<TcpInput>(input, side, mode, options); },
          .make_output =
              [=](Output& output, InputDriver* input) {
                return make_output(output, static_cast<TcpInput*>(input), side, mode, options);
              },
          .address = options.address,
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
