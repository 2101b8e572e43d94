#include <benchmark/benchmark.h>
#include <oneapi/tbb/info.h>

#include <exception>
#include <iostream>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"

int main(int argc, char** argv) try {
  using namespace segue::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  tbb::info::default_concurrency();  // It counts the CPUs once, so let it before we pin.
  pin_to(near_core());

  enter_throughput();
  enter_round_trip();
  enter_router_hop();
  enter_ring();
  enter_framed_relay();
  enter_mllp_relay();
  enter_throttle();
  enter_realtime();
  enter_parallel();
  enter_fields();
  enter_many_routes();
  enter_shapes();
  enter_idle();
  enter_ack_time();
  enter_disk_relay();
  enter_backlog();
  enter_search();
  enter_directory();
  enter_http_input();
  enter_jetstream();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return print_verdicts() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
