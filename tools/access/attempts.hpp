#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>

namespace segue::access {

/// Limits the guessing of passwords. Any thread may call.
class Attempts {
 public:
  static constexpr std::chrono::minutes memory{5};

  // The first is low, and the others high, so that one guesser cannot lock a user out everywhere,
  // nor one forgetful user all who share a proxy.
  static constexpr int most_for_a_name_from_an_address = 5;
  static constexpr int most_for_a_name = 50;
  static constexpr int most_from_an_address = 100;
  static constexpr int most_in_all = 2000;

  struct Attempt {
    std::string name;
    std::string address;
    std::chrono::steady_clock::time_point time;
  };

  /// Counts it as failed from now on, so that many at once gain nothing.
  [[nodiscard]] bool admit(const Attempt& attempt) {
    const std::scoped_lock lock(mutex_);
    while (!failed_.empty() && attempt.time - failed_.front().time >= memory) failed_.pop_front();
    int for_name = 0;
    int from_address = 0;
    int both = 0;
    for (const auto& [name, address, time] : failed_) {
      for_name += name == attempt.name ? 1 : 0;
      from_address += address == attempt.address ? 1 : 0;
      both += name == attempt.name && address == attempt.address ? 1 : 0;
    }
    if (both >= most_for_a_name_from_an_address || for_name >= most_for_a_name ||
        from_address >= most_from_an_address || failed_.size() >= most_in_all) {
      return false;
    }
    failed_.push_back(attempt);
    return true;
  }

  void forgive(const Attempt& success) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(failed_, [&](const Attempt& each) {
      return each.name == success.name && each.address == success.address;
    });
  }

 private:
  std::mutex mutex_;
  std::deque<Attempt> failed_;
};

}  // namespace segue::access
