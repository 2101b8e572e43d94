#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "tools/access/accounts.hpp"

namespace segue::access {

using Moment = std::chrono::steady_clock::time_point;

struct Session {
  std::string user;
  std::string password_hash;  ///< A new password ends the session.
  std::string csrf_token;
  Moment begun;
  Moment last_used;
};

/// Who is logged in. They are kept in memory, by the digest of their secret. Any thread may call.
class Sessions {
 public:
  static constexpr std::chrono::minutes longest_rest{30};
  static constexpr std::chrono::hours longest_life{12};
  static constexpr std::size_t most_of_a_user = 32;

  /// Returns its secret.
  [[nodiscard]] std::string begin(const User& user, Moment now);
  [[nodiscard]] std::optional<Session> resume(std::string_view secret, Moment now);
  void end(std::string_view secret);

 private:
  std::mutex mutex_;
  std::map<std::string, Session> sessions_;
};

}  // namespace segue::access
