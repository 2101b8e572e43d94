#include <algorithm>

#include <segue/tcp.hpp>
#include <segue/tls.hpp>

#include "tools/config/readers.hpp"

namespace segue::config {
namespace {

enum class FramingName : std::uint8_t { mllp, line, length_prefix, custom };

/// TOML has no way to write a byte above 0x7F: "\u00FF" is two.
void read_delimiter(Table& table, std::string_view key, std::string& delimiter) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (table.read(key, delimiter) && !std::ranges::all_of(delimiter, is_ascii)) {
    table.complain(key,
                   std::string(key) +
                       R"( may hold only characters up to \u007F, as any other is several bytes)");
  }
}

Framing read_framing(Table& table) {
  using enum FramingName;
  FramingName name = mllp;
  const bool is_clear =
      table.read(
          "framing", name,
          {{"mllp", mllp}, {"line", line}, {"length-prefix", length_prefix}, {"custom", custom}}) ||
      !table.has("framing");

  Framing delimited = Framing::custom("", "");
  read_delimiter(table, "frame_start", delimited.start);
  read_delimiter(table, "frame_end", delimited.end);
  Framing prefixed = Framing::length_prefix();
  table.read("length_bytes", prefixed.length_bytes);
  table.read("byte_order", prefixed.byte_order,
             {{"big", std::endian::big}, {"little", std::endian::little}});
  if (is_clear && name != custom) {
    for (const char* key : {"frame_start", "frame_end"}) {
      table.forbid(key, R"(needs framing = "custom")");
    }
  }
  if (is_clear && name != length_prefix) {
    for (const char* key : {"length_bytes", "byte_order"}) {
      table.forbid(key, R"(needs framing = "length-prefix")");
    }
  }

  if (name == custom) return delimited;
  if (name == length_prefix) return prefixed;
  return name == line ? Framing::line() : Framing::mllp();
}

void read_sending(Table& table, tcp::Options& options) {
  using enum hl7::AckCode;
  table.read("window", options.window);
  table.read("ack_timeout", options.ack_timeout);
  read_refusals(table, options.send_retry, options.on_exhausted);
  if (std::vector<std::string> codes; table.read("retry_on", codes)) {
    options.retry_on.clear();
    for (const std::string& word : codes) {
      hl7::AckCode code{};
      if (table.choose("retry_on", word, code, {{"AE", ae}, {"AR", ar}, {"CE", ce}, {"CR", cr}})) {
        options.retry_on.push_back(code);
      }
    }
  }
}

tcp::Options read_options(Table& table, Mode mode) {
  tcp::Options options;
  table.read("address", options.address);
  read_allow(table, options.allow);
  table.read("max_connections", options.max_connections);
  table.read("connections", options.connections);
  table.read("order_key", options.order_key);
  options.framing = read_framing(table);
  table.read(
      "ack", options.ack,
      {{"hl7", tcp::Ack::hl7}, {"hl7-strict", tcp::Ack::hl7_strict}, {"none", tcp::Ack::none}});
  table.read_size("max_frame", options.max_frame);
  read_retry(table, "retry", options.retry);
  has_input(mode) ? void(table.read("frame_timeout", options.frame_timeout))
                  : table.forbid("frame_timeout", "is for inputs; an output has ack_timeout");
  const bool has_replies = mode == Mode::in_out || mode == Mode::out_in;
  has_replies ? void(table.read("reply_timeout", options.reply_timeout))
              : table.forbid("reply_timeout", "is for in-out and out-in mode");
  if (has_output(mode) && !has_replies) {
    read_sending(table, options);
  } else {
    for (const char* key : {"window", "ack_timeout", "send_retry", "on_exhausted", "retry_on"}) {
      table.forbid(
          key, has_replies ? "is not for this mode, which has reply_timeout" : "is for outputs");
    }
  }
  return options;
}

}  // namespace

Declaration& read_tcp_server(Table& table, Locker& locker, const PointBasics& basics) {
  tcp::Options options = read_options(table, basics.mode);
  if (const auto security = read_tls(table, tcp::Side::server))
    options.tls = tls::server(*security);
  options.tls ? void(table.read("connect_timeout", options.connect_timeout))
              : table.forbid("connect_timeout", "is for a tcp-client");
  return declare(table, locker, basics, tcp::server(std::move(options)));
}

Declaration& read_tcp_client(Table& table, Locker& locker, const PointBasics& basics) {
  tcp::Options options = read_options(table, basics.mode);
  table.read("connect_timeout", options.connect_timeout);
  if (const auto security = read_tls(table, tcp::Side::client))
    options.tls = tls::client(*security);
  return declare(table, locker, basics, tcp::client(std::move(options)));
}

}  // namespace segue::config
