#include "io/tcp/subnet.hpp"

#include <arpa/inet.h>

#include <charconv>
#include <cstring>
#include <string>

#include <segue/text.hpp>

namespace segue::tcp {
namespace {

constexpr std::size_t all_bits = 128;
constexpr std::size_t mapping_bytes = 12;
constexpr std::array<unsigned char, 16> mapping{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

}  // namespace

std::optional<Subnet> Subnet::parse(std::string_view written) {
  written = text::trim(written);
  const std::string host(written.substr(0, written.find('/')));
  Subnet subnet;
  subnet.bytes_ = mapping;
  const bool is_short = inet_pton(AF_INET, host.c_str(), &subnet.bytes_[mapping_bytes]) == 1;
  if (!is_short && inet_pton(AF_INET6, host.c_str(), subnet.bytes_.data()) != 1)
    return std::nullopt;
  const std::size_t most = is_short ? all_bits - (8 * mapping_bytes) : all_bits;
  std::size_t bits = most;
  if (host.size() < written.size()) {
    const auto [stop, error] =
        std::from_chars(written.begin() + host.size() + 1, written.end(), bits);
    if (error != std::errc() || stop != written.end() || bits > most) return std::nullopt;
  }
  subnet.bits_ = bits + (all_bits - most);
  return subnet;
}

bool Subnet::contains(const io::Address& address) const noexcept {
  std::array<unsigned char, 16> other = mapping;
  if (address.family() == AF_INET) {
    const in_addr& host = reinterpret_cast<const sockaddr_in*>(address.data())->sin_addr;
    std::memcpy(&other[mapping_bytes], &host, sizeof host);
  } else if (address.family() == AF_INET6) {
    const in6_addr& host = reinterpret_cast<const sockaddr_in6*>(address.data())->sin6_addr;
    std::memcpy(other.data(), &host, sizeof host);
  } else {
    return false;
  }
  for (std::size_t bit = 0; bit < bits_; ++bit) {
    if (((bytes_[bit / 8] ^ other[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

}  // namespace segue::tcp
