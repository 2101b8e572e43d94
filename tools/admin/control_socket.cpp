#include "tools/admin/control_socket.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <segue/text.hpp>

#include "tools/files.hpp"

namespace segue::admin {
namespace {

namespace fs = std::filesystem;
namespace wire = boost::beast::http;
using Local = boost::asio::local::stream_protocol;

constexpr const char* socket_name = "control.sock";

io::Descriptor open_directory(const fs::path& path) {
  return io::Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

/// By way of the open directory, since a socket's path may have only 107 bytes.
Local::endpoint endpoint_in(const io::Descriptor& directory) {
  return {text::join("/proc/self/fd/", directory.get(), "/", socket_name)};
}

io::Descriptor claim(const fs::path& data_dir) {
  make_private_directory(data_dir);
  io::Descriptor directory = open_directory(data_dir);
  if (!directory) throw std::system_error(errno, std::generic_category(), data_dir.string());
  if (flock(directory.get(), LOCK_EX | LOCK_NB) != 0) {
    throw std::runtime_error(data_dir.string() + " is in use by a running engine");
  }
  unlinkat(directory.get(), socket_name, 0);
  return directory;
}

io::Address address_of(const Local::endpoint& endpoint) {
  return {endpoint.data(), static_cast<socklen_t>(endpoint.size())};
}

web::Site owners_site(const Service& service) {
  return {.body_limit = [](const web::Request& /*request*/) { return largest_transfer; },
          .answer = std::bind_front(handle, std::cref(service), Caller::owner("control socket")),
          .refuse = refusal};
}

}  // namespace

ControlServer::ControlServer(const fs::path& data_dir, const Service& service)
    : directory_(claim(data_dir)),
      server_(address_of(endpoint_in(directory_)), owners_site(service)) {}

ControlServer::~ControlServer() { unlinkat(directory_.get(), socket_name, 0); }

web::Response call(const fs::path& data_dir, const web::Request& request) {
  boost::asio::io_context context;
  Local::socket socket(context);
  const io::Descriptor directory = open_directory(data_dir);
  boost::system::error_code error(directory ? 0 : errno, boost::system::system_category());
  if (!error) socket.connect(endpoint_in(directory), error);  // NOLINT(*-unused-return-value)
  if (error.value() == ENOENT || error.value() == ECONNREFUSED) {
    throw NotRunning("no engine is running on " + data_dir.string());
  }
  if (error) {
    throw std::runtime_error(
        text::join("cannot reach ", (data_dir / socket_name).string(), ": ", error.message()));
  }

  wire::request<wire::string_body> asked(wire::string_to_verb(request.method), request.path, 11,
                                         request.body);
  asked.set(wire::field::host, "localhost");
  asked.prepare_payload();
  wire::write(socket, asked, error);
  boost::beast::flat_buffer buffer;
  wire::response_parser<wire::string_body> parser;
  parser.body_limit(largest_transfer);
  if (!error) wire::read(socket, buffer, parser, error);
  if (error) {
    throw std::runtime_error("the engine did not answer, and may have done part of this: " +
                             error.message());
  }
  return {parser.get().result_int(), std::move(parser.get().body())};
}

}  // namespace segue::admin
