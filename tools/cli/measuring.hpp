#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <segue/framing.hpp>

#include "tools/cli/commands.hpp"

/// The commands that measure. Each returns the program's exit status.
namespace segue::cli {

/// Thrown for wrong usage that only shows once a command has begun.
using Misuse = std::invalid_argument;

struct Messages {
  std::vector<std::string> files;
  std::optional<std::size_t> size;  ///< Without files.
  bool raw = false;
};

struct InProcess {
  std::string config;
  std::vector<std::string> inputs;
  std::string scratch;
};

struct Protocol {
  std::string framing;
  std::string ack;
};

struct LoadOptions {
  std::string address;
  InProcess in_process;
  Messages messages;

  Protocol sending{.framing = "mllp", .ack = ""};
  Framing delimiters = Framing::custom("", "");
  Framing prefix = Framing::length_prefix();
  std::size_t connections = 1;
  std::optional<std::uint64_t> window;

  std::vector<double> rates;
  std::optional<std::chrono::nanoseconds> p99;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::chrono::nanoseconds> warm_up;
  std::optional<std::uint64_t> count;
  std::optional<std::chrono::nanoseconds> timeout;
  bool spin = false;

  std::string listen;
  std::string output;
  Protocol receiving;
  std::uint64_t backlog = 10'000;
  std::optional<std::chrono::nanoseconds> delay;
  bool changed = false;

  std::string save;
  std::string html;
  bool json = false;
  bool quiet = false;
};
int run_load(const LoadOptions& options);
int compare_loads(const std::string& before, const std::string& after, bool json);

struct TuneOptions {
  InProcess in_process;
  Messages messages;
  std::string goal = "throughput";
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<double> rate;
  bool json = false;
};
int tune(const TuneOptions& options);

struct TopOptions {
  std::optional<std::chrono::nanoseconds> interval;
  bool once = false;
};
int top(const Target& target, const TopOptions& options);

/// `segue doctor`. It needs no configuration, but heeds one.
int examine(const Target& target);

}  // namespace segue::cli
