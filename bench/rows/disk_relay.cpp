#include <array>
#include <memory>
#include <string>

#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/counters.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/traffic.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t message_bytes = 1024;
constexpr std::size_t window = 2000;  // For both. JetStream is no faster with more.
constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// With a stream in files, which nobody consumes.
Descriptor jetstream_client(std::uint16_t port) {
  Descriptor socket = nats_client(port, "SUB r 1\r\n");
  const std::string stream = R"({"name":"S","subjects":["s"],"storage":"file"})";
  send_all(socket,
           text::join("PUB $JS.API.STREAM.CREATE.S r ", stream.size(), "\r\n", stream, "\r\n"));
  std::array<char, 4096> buffer{};
  std::string answer;
  while (!answer.ends_with("}\r\n")) answer += receive_some(socket, buffer);
  require(!answer.contains("\"error\""), "JetStream made no stream");
  return socket;
}

load::Senders publishing() {
  return {.framing = Framing::custom(text::join("PUB s r ", message_bytes, "\r\n"), "\r\n"),
          .reply = load::Reply::any,
          .reply_framing = Framing::custom("MSG r 1 ", "}\r\n"),
          .is_positive = [stored = 0UL](std::string_view reply) mutable {
            return reply.ends_with("\"seq\":" + std::to_string(++stored));
          }};
}

struct Contestant {
  explicit Contestant(const char* engine)
      : segue(port, port_of(listener),
              {.has_journal = true, .engine = engine, .output = text::join("window = ", window)}) {
    segue.pause();
  }

  void run(const std::string& name, std::size_t messages, Figures& figures) {
    segue.resume();
    figures[name] = traffic.run(messages).rate / 1e3;
    show_counters(name, segue);
    segue.pause();
  }

  Descriptor listener = listen_on_free_port();
  std::uint16_t port = free_port();
  Relay segue;
  Traffic traffic{{.message_bytes = message_bytes, .step = {.window = window}}, port, listener, 1};
};

struct Field {
  Field() { publisher.target().add_sender(jetstream_client(nats_port)); }

  Contestant indexed{""};
  Contestant unindexed{"search_index = false"};

  Scratch nats_data{scratch_place};
  std::uint16_t nats_port = free_port();
  Server nats = nats_server(
      nats_port, text::join("jetstream { store_dir: \"", nats_data.path().string(), "\" }"));
  Traffic publisher{{.message_bytes = message_bytes,
                     .sending = publishing(),
                     .far_end = {},
                     .step = {.window = window}}};

  BareFile floor{scratch_place, BareFile::Cache::bypassed, mebibyte, 64};

  Figures round() {
    constexpr std::size_t messages = 100'000;
    Figures figures;
    indexed.run("Segue", 2 * messages, figures);
    unindexed.run("Segue without its index", 2 * messages, figures);
    figures["JetStream"] = publisher.run(messages).rate / 1e3;
    figures["floor"] = 1e6 * mebibyte / message_bytes / median_flush_ns(floor);
    return figures;
  }
};

}  // namespace

void enter_disk_relay() {
  enter({.name = "disk_relay",
         .title =
             "thousands of 1 KiB messages a second, pipelined. Segue flushes, acknowledges and "
             "delivers each; JetStream only stores it, unflushed; the floor flushes 1 MiB writes",
         .rounds = 11,
         .prepare = []() -> Round {
           return [field = std::make_shared<Field>()] { return field->round(); };
         },
         .targets = {at_least(3, "Segue", "JetStream"), shown("Segue", "Segue without its index"),
                     shown("Segue", "floor")}});
}

}  // namespace segue::bench
