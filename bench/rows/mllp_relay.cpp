#include <sys/epoll.h>

#include <array>
#include <charconv>
#include <deque>
#include <memory>
#include <span>
#include <string>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/sockets.hpp"

namespace segue::bench {
namespace {

constexpr std::size_t senders = 64;
constexpr std::size_t message_bytes = 1024;
constexpr std::string_view message_head =
    "\x0BMSH|^~\\&|LAB|NORTH|EHR|MAIN|20270101120000||ORU^R01^ORU_R01|";
constexpr std::string_view ack_head =
    "\x0BMSH|^~\\&|EHR|MAIN|LAB|NORTH|20270101120000||ACK^R01^ACK|1|P|2.5\rMSA|AA|";
constexpr std::string_view trailer = "\r\x1C\r";

/// Senders that each wait for their acknowledgement, and the receiver that answers every message.
/// A control id is the sender's number plus `senders` for each earlier message of that sender.
class Hospital {
 public:
  Hospital(std::uint16_t port, const Descriptor& listener, std::size_t receivers) {
    for (std::size_t sender = 0; sender < senders; ++sender) {
      add(connect_to(port)).control_id = sender;
      expected_[sender] = sender;
    }
    for (std::size_t receiver = 0; receiver < receivers; ++receiver) {
      add(accept_one(listener)).is_receiver = true;
    }
    rest_of_message_ = "|P|2.5\rOBX|1|TX|||";
    rest_of_message_.resize(message_bytes - message_head.size(), 'x');
  }

  void run(std::size_t messages) {
    unsent_ = unacknowledged_ = undelivered_ = messages;
    for (std::size_t sender = 0; sender < senders; ++sender) send_next(ends_[sender]);
    while (unacknowledged_ > 0 || undelivered_ > 0) {
      std::array<epoll_event, 2 * senders> events{};
      const int ready = epoll_wait(epoll_.get(), events.data(), events.size(), 10'000);
      require(ready > 0, "a contestant stalled");
      for (const epoll_event& event : std::span(events).first(static_cast<std::size_t>(ready))) {
        serve(*static_cast<End*>(event.data.ptr));
      }
    }
  }

 private:
  struct End {
    Descriptor socket;
    bool is_receiver = false;
    std::size_t control_id = 0;
    std::string unread{};
  };

  End& add(Descriptor socket) {
    End& end = ends_.emplace_back(End{std::move(socket)});
    epoll_event event{.events = EPOLLIN, .data = {.ptr = &end}};
    epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, end.socket.get(), &event);
    return end;
  }

  void send_next(const End& sender) {
    if (unsent_ == 0) return;
    --unsent_;
    out_.assign(message_head)
        .append(std::to_string(sender.control_id))
        .append(rest_of_message_)
        .append(trailer);
    send_all(sender.socket, out_);
  }

  void serve(End& end) {
    end.unread += receive_some(end.socket, buffer_);
    std::string_view rest = end.unread;
    answers_.clear();
    for (std::size_t fs = rest.find('\x1C'); fs < rest.size() - 1 && !rest.empty();
         fs = rest.find('\x1C')) {
      end.is_receiver ? take_message(rest.substr(0, fs)) : take_ack(end, rest.substr(0, fs));
      rest.remove_prefix(fs + 2);
    }
    end.unread.erase(0, end.unread.size() - rest.size());
    send_all(end.socket, answers_);
  }

  void take_message(std::string_view frame) {
    require(frame.starts_with(message_head), "a message was damaged");
    std::size_t id = 0;
    const char* after = std::from_chars(frame.begin() + message_head.size(), frame.end(), id).ptr;
    require(std::string_view(after, frame.end() - 1) == rest_of_message_, "a message was damaged");
    require(std::exchange(expected_[id % senders], id + senders) == id,
            "messages were lost or reordered");
    answers_.append(ack_head).append(std::to_string(id)).append(trailer);
    --undelivered_;
  }

  void take_ack(End& sender, std::string_view frame) {
    require(frame.ends_with("\rMSA|AA|" + std::to_string(sender.control_id) + "\r"),
            "a wrong acknowledgement");
    sender.control_id += senders;
    --unacknowledged_;
    send_next(sender);
  }

  Descriptor epoll_{epoll_create1(EPOLL_CLOEXEC)};
  std::deque<End> ends_;
  std::array<std::size_t, senders> expected_{};
  std::string rest_of_message_;
  std::string out_;
  std::string answers_;
  std::array<char, 1U << 17U> buffer_{};
  std::size_t unsent_ = 0;
  std::size_t unacknowledged_ = 0;
  std::size_t undelivered_ = 0;
};

void measure(Figures& figures, const std::string& name, const Server& server, Hospital& hospital) {
  constexpr std::size_t messages = 50'000;
  const double cpu_before = server.cpu_seconds();
  const Time start = now();
  hospital.run(messages);
  figures[name + ", by the clock"] = 1e3 * millions_a_second(messages, start);
  figures[name] = messages / (server.cpu_seconds() - cpu_before) / 1e3;
}

struct Field {
  Descriptor listener = listen_on_free_port();

  std::uint16_t segue_port = free_port();
  Server segue = segue_relay(segue_port, port_of(listener), {.output = "window = 64"});
  Hospital through_segue{segue_port, listener, 1};

  std::uint16_t epoll_port = free_port();
  Server segue_on_epoll = segue_relay(epoll_port, port_of(listener),
                                      {.engine = "io = 'epoll'", .output = "window = 64"});
  Hospital through_epoll{epoll_port, listener, 1};

  std::uint16_t haproxy_port = free_port();
  Server haproxy = haproxy_relay(haproxy_port, port_of(listener), std::size_t{16} << 10);
  Hospital through_haproxy{haproxy_port, listener, senders};

  Figures round() {
    Figures figures;
    measure(figures, "Segue", segue, through_segue);
    measure(figures, "HAProxy", haproxy, through_haproxy);
    measure(figures, "Segue on epoll", segue_on_epoll, through_epoll);
    return figures;
  }
};

}  // namespace

void enter_mllp_relay() {
  enter({.name = "mllp_relay",
         .title =
             "thousands of 1 KiB messages a CPU-second from 64 senders that wait; HAProxy relays "
             "the receiver's acknowledgement blind, where Segue gives its own",
         .rounds = 11,
         .prepare = []() -> Round {
           return [field = std::make_shared<Field>()] { return field->round(); };
         },
         .targets = {at_least(1.5, "Segue", "HAProxy"), shown("Segue on epoll", "HAProxy")}});
}

}  // namespace segue::bench
