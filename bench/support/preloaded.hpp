#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <segue/segue.hpp>

#include "bench/support/cores.hpp"

namespace segue::bench {

/// One ordered route with one filter, which is timed as it works off a backlog.
class PreloadedRoute {
 public:
  struct Work {
    std::function<std::unique_ptr<Filter>(RouteBuilder&)> filter;
    std::function<std::string(std::size_t number)> body;
    std::function<bool(std::size_t number, const Message& arrived)> is_right;
  };

  PreloadedRoute(Work work, std::vector<int> cpus);

  /// Throws if a message is lost, out of order or wrong.
  double ns_a_message(std::size_t messages);

  [[nodiscard]] Engine& engine() noexcept { return *engine_; }

 private:
  Work work_;
  std::size_t expected_ = 0;
  std::size_t arrived_ = 0;
  std::promise<Time> end_;
  std::optional<Engine> engine_;
};

}  // namespace segue::bench
