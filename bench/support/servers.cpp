#include "bench/support/servers.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <ctime>
#include <fstream>

#include <segue/message.hpp>
#include <segue/text.hpp>

#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/disk.hpp"
#include "bench/support/sockets.hpp"
#include "tools/admin/control_socket.hpp"

namespace segue::bench {
namespace {

std::string configure(std::uint16_t from, std::uint16_t to, const RelaySettings& settings,
                      const std::filesystem::path& data_dir) {
  const auto point = [](const char* mode, const char* type, std::uint16_t port,
                        const std::string& more) {
    return text::join("[[point]]\nname = '", mode, "'\ntype = '", type, "'\nmode = '", mode,
                      "'\naddress = '127.0.0.1:", port, "'\n", more, "\n");
  };
  return text::join("[engine]\ndata_dir = '", data_dir.string(), "'\n",
                    settings.has_journal ? "" : "durability = 'memory'\n", settings.engine, "\n",
                    point("input", "tcp-server", from, settings.input),
                    point("output", "tcp-client", to, settings.output),
                    "[[route]]\nname = 'Relay'\ninputs = ['input']\noutputs = ['output']\n",
                    settings.route);
}

}  // namespace

Server::Server(std::vector<std::string> command, const std::string& configuration) {
  const io::Descriptor file(memfd_create("configuration", 0));
  command.push_back(text::join("/proc/self/fd/", file.get()));
  std::ofstream(command.back()) << configuration;
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_CLOEXEC) == 0, "cannot make a pipe");
  output_ = io::Descriptor(ends[0]);
  const io::Descriptor writing_end(ends[1]);
  process_ = fork();
  require(process_ >= 0, "cannot start a process");
  if (process_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pin_to(far_core());
    dup2(writing_end.get(), STDOUT_FILENO);
    if (const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC); nowhere >= 0) {
      dup2(nowhere, STDERR_FILENO);
    }
    execv(arguments[0], arguments.data());
    _exit(1);
  }
}

Server::~Server() {
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Server::wait_until_ready() const {
  std::array<char, 256> line{};
  require(read(output_.get(), line.data(), line.size()) > 0, "a server ended before it was ready");
}

std::string Server::output() const {
  return read_file(text::join("/proc/self/fd/", output_.get()), max_message_bytes);
}

void Server::pause() const { kill(process_, SIGSTOP); }
void Server::resume() const { kill(process_, SIGCONT); }

double Server::cpu_seconds() const {
  clockid_t clock{};
  timespec time{};
  require(clock_getcpuclockid(process_, &clock) == 0 && clock_gettime(clock, &time) == 0,
          "a server has ended");
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

double Server::peak_megabytes() const {
  std::ifstream status(text::join("/proc/", process_, "/status"));
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

Relay::Relay(std::uint16_t from, std::uint16_t to, const RelaySettings& settings)
    : Scratch(scratch_place),
      Server({SEGUE_PROGRAM, "run"},
             configure(from, to, settings, settings.data_dir.empty() ? path() : settings.data_dir)),
      data_dir_(settings.data_dir.empty() ? path() : settings.data_dir) {}

admin::Json Relay::ask(std::string_view action, const admin::Json& request) const {
  web::Request call{request.is_null() ? "GET" : "POST", text::join(admin::api_root, action)};
  if (!request.is_null()) call.body = request.dump();
  const web::Response answer = admin::call(data_dir_, call);
  require(answer.status == 200, answer.body.c_str());
  return admin::Json::parse(answer.body);
}

Server haproxy_relay(std::uint16_t from, std::uint16_t to, std::size_t buffer_bytes,
                     const ProxyEnds& ends) {
  return {{SEGUE_HAPROXY, "-db", "-f"},
          text::join(R"(
    global
      nbthread 1
      maxconn 256
      tune.bufsize )",
                     buffer_bytes, R"(
    listen relay
      mode tcp
      timeout connect 10s
      timeout client 1h
      timeout server 1h
      bind 127.0.0.1:)",
                     from, " ", ends.near, R"(
      server far 127.0.0.1:)",
                     to, " ", ends.far, "\n")};
}

// Go sizes its scheduler to the one CPU that it is given.
Server nats_server(std::uint16_t port, const std::string& more) {
  return {{SEGUE_NATS_SERVER, "-c"},
          text::join("listen: 127.0.0.1:", port, "\nping_interval: \"1h\"\n", more, "\n")};
}

Descriptor nats_client(std::uint16_t port, const std::string& subscription) {
  Descriptor socket = connect_to(port);
  send_all(socket, "CONNECT {\"verbose\":false,\"pedantic\":false}\r\n" + subscription);
  std::array<char, 4096> buffer{};
  for (std::string heard; !heard.ends_with("PING\r\n");) heard += receive_some(socket, buffer);
  send_all(socket, "PONG\r\n");
  return socket;
}

}  // namespace segue::bench
