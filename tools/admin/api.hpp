#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <segue/engine.hpp>
#include <segue/history.hpp>

#include "tools/access/rights.hpp"
#include "tools/web/message.hpp"

namespace segue::config {
class Profiles;
}
namespace segue::notify {
class Board;
class Census;
}  // namespace segue::notify

/// Everything that an operator can do to a running engine, as JSON over HTTP. docs/api.md lists it.
namespace segue::admin {

class AuditLog;

inline constexpr std::string_view api_root = "/api/v1/";

/// Enough for the largest body, however it is escaped.
inline constexpr std::uint64_t largest_transfer = 8 * max_message_bytes;

/// A running engine, and what the program keeps beside it.
struct Service {
  Engine& engine;
  const history::Index* index;  ///< Null if there is none.
  const notify::Board& board;
  notify::Census& census;
  AuditLog& audit;
  std::function<std::shared_ptr<const config::Profiles>()> profiles;

  /// Reads the configuration again, and returns its warnings. Throws `SetupError`.
  std::function<std::vector<Problem>()> reload;
};

struct Caller {
  std::string user{};  ///< Empty for the owner of the data directory.
  std::string from{};
  access::Rights rights{};

  static Caller owner(std::string from);
};

/// For any thread.
web::Response handle(const Service& service, const Caller& caller, const web::Request& request);

/// An object whose `error` says why.
web::Response refusal(unsigned status, const std::string& why);

}  // namespace segue::admin
