#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "tools/config/services.hpp"

namespace segue::notify {

bool is_web_address(const std::string& url);

/// Posts JSON in order, on a thread that it starts for the first. It tries each until it is taken,
/// or refused for good. Any thread may call.
class Webhook {
 public:
  static constexpr std::size_t most_waiting = 10'000;

  explicit Webhook(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  /// Also for what is waiting. Without a URL, all is discarded.
  void aim(config::Webhook target);
  void post(std::string json);

 private:
  void run(const std::stop_token& stop);
  void deliver(const std::string& json, const std::stop_token& stop);

  const std::function<void(const std::string&)> warn_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  config::Webhook target_;
  std::deque<std::string> waiting_;
  bool has_overflowed_ = false;
  std::jthread thread_;
};

}  // namespace segue::notify
