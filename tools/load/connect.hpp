#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "io/reactor/descriptor.hpp"

/// Each of these blocks. It throws `std::invalid_argument` for an address that is not `host:port`,
/// and `std::runtime_error` if it fails.
namespace segue::load {

std::vector<io::Descriptor> dial(const std::string& address, std::size_t connections,
                                 std::chrono::nanoseconds timeout);

/// One socket for each address that the host name has.
std::vector<io::Descriptor> listen_at(const std::string& address);

}  // namespace segue::load
