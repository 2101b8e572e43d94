#pragma once

#include <memory>
#include <string>
#include <vector>

#include <segue/filter.hpp>
#include <segue/perf/counter.hpp>

#include "kernel/store/page.hpp"

/// How the filters of a route are joined.
namespace segue {

class OpenBatch;
class Output;
class Stage;
struct Step;

/// Leads to a filter or to an output.
struct Connector {
  Step* step = nullptr;
  Output* output = nullptr;

  bool operator==(const Connector&) const = default;
};

/// Each gets a copy, and the last the message itself.
struct Connectors {
  Connector last;
  std::vector<Connector> earlier;

  [[nodiscard]] bool empty() const noexcept { return last == Connector(); }
  void add(Connector connector) {
    if (!empty()) earlier.push_back(last);
    last = connector;
  }
};

/// A filter, or an exit: a way out that is not straight to an output.
struct alignas(detail::cache_line) Step {
  std::unique_ptr<Filter> filter;
  bool only_reads = false;
  bool may_parse = false;
  Label label = 0;  ///< With a store.
  perf::Counter calls{};
  Connectors next{};
  perf::Counter timed_calls{};
  perf::Counter timed_ns{};
  Connectors on_error{};
  std::vector<Connectors> cases{};
  std::string name{};
  OpenBatch* batch = nullptr;

  Stage* exit = nullptr;      ///< A tier of an output, or another route.
  std::string exit_filter{};  ///< In that route.
};

}  // namespace segue
