#pragma once

#include <algorithm>
#include <vector>

#include "kernel/runtime/cpus.hpp"

namespace segue::load {

/// While it lasts, keeps the calling thread off some CPUs, unless it has no others. Latency differs
/// severalfold with whether the generator happens to share a CPU with its target.
class Berth {
 public:
  explicit Berth(const std::vector<int>& avoided) {
    std::vector<int> rest = before_;
    std::erase_if(rest, [&](int cpu) { return std::ranges::contains(avoided, cpu); });
    if (!rest.empty()) run_on(rest);
  }
  Berth(const Berth&) = delete;
  Berth& operator=(const Berth&) = delete;
  ~Berth() { run_on(before_); }

 private:
  const std::vector<int> before_ = allowed_cpus();
};

}  // namespace segue::load
