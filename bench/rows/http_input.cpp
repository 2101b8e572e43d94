#include <array>
#include <memory>
#include <string>

#include <segue/text.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/servers.hpp"
#include "bench/support/sockets.hpp"

namespace segue::bench {
namespace {

/// Each has one request under way.
class Posters {
 public:
  explicit Posters(std::uint16_t port) {
    for (Descriptor& socket : sockets_) socket = connect_to(port);
  }

  void measure(Figures& figures, const std::string& name, const Server& server) const {
    constexpr std::size_t turns = 1000;
    const double cpu_before = server.cpu_seconds();
    const Time start = now();
    for (std::size_t turn = 0; turn <= turns; ++turn) {
      for (const Descriptor& socket : sockets_) {
        if (turn > 0) take_answer(socket);
        if (turn < turns) send_all(socket, request_);
      }
    }
    const auto requests = static_cast<double>(turns * sockets_.size());
    figures[name] = requests / (server.cpu_seconds() - cpu_before) / 1e3;
    figures[name + ", by the clock"] = requests / ns_between(start, now()) * 1e6;
  }

 private:
  static void take_answer(const Descriptor& socket) {
    std::array<char, 1024> buffer{};
    const std::string_view answer = receive_some(socket, buffer);
    require(answer.starts_with("HTTP/1.1 200") && answer.ends_with("\r\n\r\n"),
            "a request was refused");
  }

  std::array<Descriptor, 64> sockets_;
  std::string request_ =
      "POST /lab HTTP/1.1\r\nHost: localhost\r\nUser-Agent: bench\r\nAccept: */*\r\n"
      "Content-Type: application/json\r\nContent-Length: 1024\r\n\r\n" +
      std::string(1024, 'x');
};

struct Field {
  Scratch scratch{scratch_place};

  std::uint16_t segue_port = free_port();
  Server segue{
      {SEGUE_PROGRAM, "run"},
      text::join("engine = { durability = 'memory', data_dir = '", scratch.path().string(), "' }\n",
                 "route = [{ name = 'Take', inputs = 'In', outputs = 'Out' }]\n",
                 "point = [{ name = 'Out', type = 'sink' }, ",
                 "{ name = 'In', type = 'http-server', mode = 'input', address = '127.0.0.1:",
                 segue_port, "' }]\n")};
  Posters to_segue{segue_port};

  // It answers without keeping the body.
  std::uint16_t nginx_port = free_port();
  Server nginx{{SEGUE_NGINX, "-p", scratch.path(), "-e", "stderr", "-c"},
               text::join(R"(daemon off; master_process off; pid pid; events { multi_accept on; }
                 http { access_log off; server_tokens off; keepalive_requests 1000000000; keepalive_timeout 1h;
                   client_header_buffer_size 4k; client_body_temp_path t; proxy_temp_path t;
                   fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
                   server { return 200; listen 127.0.0.1:)",
                          nginx_port, "; } }\n")};
  Posters to_nginx{nginx_port};

  [[nodiscard]] Figures round() const {
    Figures figures;
    to_segue.measure(figures, "Segue", segue);
    to_nginx.measure(figures, "nginx", nginx);
    return figures;
  }
};

}  // namespace

void enter_http_input() {
  enter({.name = "http_input",
         .title = "thousands of 1 KiB POSTs a CPU-second from 64 senders that wait, in memory",
         .rounds = 11,
         .prepare = []() -> Round {
           return [field = std::make_shared<Field>()] { return field->round(); };
         },
         .targets = {at_least(1, "Segue", "nginx"),
                     shown("Segue, by the clock", "nginx, by the clock")}});
}

}  // namespace segue::bench
