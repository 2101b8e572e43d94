#include "io/tcp/resolver.hpp"

#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <system_error>
#include <thread>
#include <utility>

#include <segue/text.hpp>

#include "kernel/runtime/cpus.hpp"
#include "kernel/runtime/worker.hpp"

namespace segue::tcp {
namespace {

Resolution look_up(const HostAndPort& name, int flags) {
  addrinfo hints{};
  hints.ai_flags = flags | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  const int error =
      getaddrinfo(name.host.c_str(), std::to_string(name.port).c_str(), &hints, &first);
  if (error != 0) return {.error = gai_strerror(error)};

  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  Resolution found;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    const io::Address address(entry->ai_addr, entry->ai_addrlen);
    if (!std::ranges::contains(found.addresses, address)) found.addresses.push_back(address);
  }
  return found;
}

}  // namespace

std::optional<HostAndPort> HostAndPort::parse(std::string_view address) {
  address = text::trim(address);
  const std::size_t colon = address.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = address.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of(bracketed ? "[]/ " : "[]/ :") != std::string_view::npos ||
      text::printable(host) != host) {
    return std::nullopt;
  }
  HostAndPort parsed{.host = std::string(host)};
  const auto [stop, error] =
      std::from_chars(address.begin() + colon + 1, address.end(), parsed.port);
  return error == std::errc() && stop == address.end() ? std::optional(parsed) : std::nullopt;
}

Resolution resolve(const HostAndPort& name) { return look_up(name, 0); }

Resolution resolve_numeric(const HostAndPort& name) { return look_up(name, AI_NUMERICHOST); }

void Resolver::ask(Worker& worker, const HostAndPort& name, Then then) {
  then_ = std::make_shared<Then>(std::move(then));
  const auto answer = [mailbox = worker.mailbox(), asker = std::weak_ptr(then_)](Resolution found) {
    mailbox->post([asker, found = std::move(found)] {
      if (const auto waiting = asker.lock()) (*waiting)(found);
    });
  };
  if (Resolution numeric = resolve_numeric(name); !numeric.addresses.empty()) {
    return answer(std::move(numeric));
  }
  try {
    // Detached, since a look-up cannot be interrupted and must not hold up a stop.
    std::thread([answer, name, cpus = worker.commons().unpinned_cpus] {
      run_on(cpus);
      answer(resolve(name));
    }).detach();
  } catch (const std::system_error& error) {
    answer({.error = error.what()});
  }
}

}  // namespace segue::tcp
