#pragma once

#include <span>
#include <vector>

namespace segue {

/// The CPUs that the calling thread may run on, in ascending order.
std::vector<int> allowed_cpus();

/// Whether a thread could be bound to `cpu`. That can hold for more CPUs than the above, if the
/// host has pinned the calling thread or the CPU is isolated.
bool can_run_on(int cpu);

/// Binds the calling thread. Returns whether the kernel agreed.
bool run_on(std::span<const int> cpus) noexcept;

}  // namespace segue
