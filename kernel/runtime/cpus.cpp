#include "kernel/runtime/cpus.hpp"

#include <sched.h>

#include <algorithm>

namespace segue {

std::vector<int> allowed_cpus() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

bool can_run_on(int cpu) {
  const std::vector<int> allowed = allowed_cpus();
  if (std::ranges::binary_search(allowed, cpu)) return true;
  // Only the kernel knows the cpuset, and the way to ask is to try.
  return run_on({&cpu, 1}) && run_on(allowed);
}

bool run_on(std::span<const int> cpus) noexcept {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(static_cast<std::size_t>(cpu), &set);
  return sched_setaffinity(0, sizeof set, &set) == 0;
}

}  // namespace segue
