#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <segue/topology.hpp>

/// Each command returns the program's exit status.
namespace segue::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

int init(const std::string& file);
int run(const std::string& file);

struct CheckOptions {
  std::string file;
  bool graphviz = false;
};
int check(const CheckOptions& options);

/// To standard error. Returns `exit_failure`.
int print(const std::vector<Problem>& problems);

struct TestOptions {
  std::string file;
  std::string input;
  std::vector<std::string> messages;
  std::string expected;  ///< A directory.
  bool update = false;
  bool raw = false;
  bool json = false;
};
int test(const TestOptions& options);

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

/// Which engine a command is for, and how it prints.
struct Target {
  std::string config = "segue.toml";
  std::string data_dir{};  ///< If given, the configuration is not read.
  bool json = false;
};

int status(const Target& target);
int start(const Target& target, const std::string& name, bool skip);
int stop(const Target& target, const std::string& name);
int uses(const Target& target, const std::string& name);
int reload(const Target& target);
int set_priority(const Target& target, const std::string& name, const std::string& priority);

struct ThrottleChange {
  std::string direction;
  std::int64_t messages = -1;
  std::string per;
  std::string behavior = "bursty";
  bool per_connection = false;
};
int set_throttle(const Target& target, const std::string& name, const ThrottleChange& change);

struct QueueOptions {
  std::string queue;  ///< `errors`, `held`, or `queue` with a `name`.
  std::string name;
  std::string action;

  std::vector<std::string> ids;
  std::map<std::string, std::string> filters;  ///< By their names in the API.
  std::vector<std::string> properties;
  bool all = false;
  std::size_t limit = std::numeric_limits<std::size_t>::max();

  std::string to;
  std::optional<std::string> body_file;
  std::vector<std::string> set;
  std::vector<std::string> unset;
  bool raw = false;
};
int work_on_queue(const Target& target, const QueueOptions& options);

struct MessageOptions {
  std::map<std::string, std::string> fields;  ///< By their names in the API.
  std::vector<std::string> properties;
  std::size_t limit = 100;
  std::optional<std::size_t> step;
  bool raw = false;
};
int search_messages(const Target& target, const MessageOptions& options);
int show_message(const Target& target, const MessageOptions& options);
int resend_message(const Target& target, const MessageOptions& options);

struct UserOptions {
  std::string action;
  std::string name;
  std::string label;
  std::vector<std::string> view;
  std::vector<std::string> operate;
  bool generate = false;
};
int manage_users(const Target& target, const UserOptions& options);

struct DumpOptions {
  MessageId message = 0;  ///< Zero for all.
  bool bodies = false;
};
int verify_journal(const Target& target);
int dump_journal(const Target& target, const DumpOptions& options);
int salvage_journal(const Target& target);
int backup(const Target& target, const std::string& directory);

}  // namespace segue::cli
