#include <algorithm>
#include <iostream>
#include <iterator>

#include <segue/engine.hpp>
#include <segue/tcp.hpp>

#include "tools/cli/commands.hpp"
#include "tools/cli/message_file.hpp"
#include "tools/cli/stopwatch.hpp"
#include "tools/files.hpp"

namespace segue::cli {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> read_messages(const SendOptions& options) {
  std::vector<std::string> messages;
  for (const std::string& file : options.files) {
    try {
      if (options.raw) {
        messages.push_back(read_file(file, max_message_bytes));
        require_header(messages.back(), "it");
      } else {
        std::ranges::move(split_messages(read_marked_file(file, max_message_bytes)),
                          std::back_inserter(messages));
      }
    } catch (const FileError& error) {
      throw std::runtime_error(text::printable(file) + ": " + error.what());
    }
  }
  return messages;
}

Topology sender(const SendOptions& options, Stopwatch& replies) {
  const auto on_reply = [&](std::string_view reply) {
    replies.count();
    if (!options.quiet) print_message(std::cout, reply);
  };
  Topology topology;
  topology.inlet("Files", {.memory_budget = std::size_t{1} << 20});
  topology.output("Receiver", tcp::client({.address = options.address,
                                           .connect_timeout = options.timeout,
                                           .retry = {.policy = RetryPolicy::none},
                                           .window = options.window,
                                           .ack_timeout = options.timeout,
                                           .retry_on = {},
                                           .on_reply = on_reply}));
  topology.route("Send").from("Files").to("Receiver");
  return topology;
}

}  // namespace

int send(const SendOptions& options) {
  Stopwatch replies;
  Topology topology = sender(options, replies);
  if (const int status = check_usage(topology); status != exit_success) return status;
  const std::vector<std::string> messages = read_messages(options);
  const std::size_t total = messages.size() * options.repeat;

  bool is_over = false;
  const auto on_event = [&is_over](const Event& event) {
    if (event.severity == Severity::info || !event.component.ends_with("Receiver") || is_over) {
      return;
    }
    std::cerr << "segue: " << text::printable(event.text) << '\n';
  };
  Engine engine(std::move(topology),
                {.threads = Threads::none, .stop_timeout = 0s, .on_event = on_event});
  Producer producer = engine.producer("Files");
  ComponentStatus receiver = engine.status("Receiver");
  for (std::size_t queued = 0; receiver.state == State::running &&
                               receiver.traffic.messages + receiver.incidents.failed < total;) {
    while (queued < total &&
           producer.try_send(messages[queued % messages.size()]) == SendResult::sent) {
      ++queued;
    }
    engine.poll(100ms);
    receiver = engine.status("Receiver");
  }
  is_over = true;
  std::cout << std::flush;
  std::cerr << receiver.traffic.messages << " of " << total << " accepted" << replies.rate()
            << '\n';
  return receiver.traffic.messages == total ? exit_success : exit_failure;
}

}  // namespace segue::cli
