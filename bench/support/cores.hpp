#pragma once

#include <chrono>
#include <thread>
#include <utility>

namespace segue::bench {

/// The load runs on the near core and the contestant on the far one.
int near_core();
int far_core();
void pin_to(int core);

template <class Work>
std::jthread on_far_core(Work work) {
  return std::jthread([work = std::move(work)]() mutable {
    pin_to(far_core());
    work();
  });
}

using Time = std::chrono::steady_clock::time_point;
inline Time now() { return std::chrono::steady_clock::now(); }
inline double ns_between(Time start, Time end) {
  return std::chrono::duration<double, std::nano>(end - start).count();
}
inline void spin_for(std::chrono::nanoseconds length) {
  for (const Time end = now() + length; now() < end;) {
  }
}
inline double millions_a_second(std::size_t count, Time start) {
  return 1e3 * static_cast<double>(count) / ns_between(start, now());
}

}  // namespace segue::bench
