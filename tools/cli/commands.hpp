#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include <segue/topology.hpp>

/// Each command returns the program's exit status.
namespace segue::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

int run(const std::string& file);
int check(const std::string& file);

/// For a topology made from the command line, where any problem is wrong usage.
int check_usage(const Topology& topology);

struct SendOptions {
  std::string address;
  std::vector<std::string> files;
  std::size_t repeat = 1;
  std::size_t window = 1;
  std::chrono::nanoseconds timeout = std::chrono::seconds(30);
  bool raw = false;
  bool quiet = false;
};
int send(const SendOptions& options);

struct ListenOptions {
  std::string address;
  std::size_t count = 0;  ///< Zero for no end.
  bool raw = false;
  bool quiet = false;
};
int listen(const ListenOptions& options);

}  // namespace segue::cli
