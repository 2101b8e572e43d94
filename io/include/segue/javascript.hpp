#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <segue/lookup.hpp>
#include <segue/topology.hpp>

/// Filters in JavaScript, on JavaScriptCore. Link `segue::javascript`. The first script sets that
/// library's options for the whole process, and it installs handlers for SIGUSR1, SIGSEGV and
/// SIGBUS.
///
/// Make a filter on the thread that builds its route. It runs on the workers, perhaps on several at
/// once.
namespace segue::javascript {

struct Source {
  std::string text;  ///< In UTF-8.
  std::string file = "script";
  std::size_t first_line = 1;
};

struct Options {
  /// They run before the script, for each message, and it sees what they declare.
  std::vector<Source> libraries{};

  std::vector<std::shared_ptr<const LookupTable>> tables{};

  /// Of CPU time, for one message, with any compiling. Meanwhile its worker does nothing else.
  std::chrono::nanoseconds time_limit = std::chrono::seconds(1);
};

/// A parallel filter for this route. Throws `SetupError` for whatever can be seen to be wrong
/// without a message.
std::unique_ptr<Filter> filter(RouteBuilder& route, Source script, Options options = {});

}  // namespace segue::javascript
