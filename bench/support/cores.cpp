#include "bench/support/cores.hpp"

#include <vector>

#include "bench/support/contest.hpp"
#include "kernel/runtime/cpus.hpp"

namespace segue::bench {
namespace {

const std::vector<int>& cores() {
  static const std::vector<int> allowed = allowed_cpus();
  require(allowed.size() >= 2, "the benchmarks need two CPUs");
  return allowed;
}

}  // namespace

int near_core() { return cores()[0]; }
int far_core() { return cores()[1]; }
void pin_to(int core) { require(run_on({&core, 1}), "cannot pin a thread"); }

}  // namespace segue::bench
