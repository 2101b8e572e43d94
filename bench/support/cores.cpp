#include "bench/support/cores.hpp"

#include <atomic>
#include <vector>

#include <segue/detail/cpu.hpp>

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

double cache_line_round_trip_ns() {
  constexpr int trips = 20'000;
  struct alignas(detail::thread_gap) {
    std::atomic<int> value{0};
  } ball;
  const auto play = [&ball](int turn) {
    while (ball.value.load(std::memory_order_acquire) != turn) {
    }
    ball.value.store(turn + 1, std::memory_order_release);
  };
  const std::jthread partner = on_far_core([&] {
    for (int trip = 0; trip <= trips; ++trip) play(2 * trip);
  });
  play(1);
  const Time start = now();
  for (int trip = 1; trip <= trips; ++trip) play((2 * trip) + 1);
  return ns_between(start, now()) / trips;
}

}  // namespace segue::bench
