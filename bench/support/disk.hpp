#pragma once

#include <future>
#include <vector>

#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "tools/doctor/probes.hpp"

namespace segue::bench {

using doctor::BareFile;

/// Beside the benchmark's program, since /tmp may be in memory.
inline constexpr const char* scratch_place = SEGUE_SCRATCH;

/// Of one pass over the file, on the far core.
inline double median_flush_ns(const BareFile& file) {
  std::vector<double> times = std::async(std::launch::async, [&file] {
                                pin_to(far_core());
                                return file.flush_times_ns();
                              }).get();
  return percentile(times, 0.5);
}

}  // namespace segue::bench
