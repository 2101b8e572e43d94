#include "tools/doctor/probes.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <future>
#include <system_error>
#include <thread>

#include <segue/detail/cpu.hpp>

#include "kernel/runtime/cpus.hpp"

namespace segue::doctor {
namespace {

using std::chrono::steady_clock;

double ns_since(steady_clock::time_point start) {
  return std::chrono::duration<double, std::nano>(steady_clock::now() - start).count();
}

}  // namespace

double cache_line_round_trip_ns(int one_cpu, int other_cpu) {
  constexpr int trips = 1000;
  constexpr int most_rounds = 20;
  constexpr int over = -1;
  struct alignas(detail::thread_gap) {
    std::atomic<int> value{0};
  } ball;
  const std::jthread returner([&] {
    run_on({&other_cpu, 1});
    for (int seen = 0; seen != over; seen = ball.value.load(std::memory_order_acquire)) {
      if (seen % 2 == 1) ball.value.store(seen + 1, std::memory_order_release);
    }
  });
  auto server = std::async(std::launch::async, [&] {
    run_on({&one_cpu, 1});
    // On busy CPUs a single trip can take a scheduler's tick, so time limits each round too.
    std::vector<double> rounds;
    for (int turn = 0; rounds.size() < most_rounds;) {
      const auto start = steady_clock::now();
      int made = 0;
      for (; made < trips && (made % 100 != 1 || ns_since(start) < 1e6); ++made) {
        ball.value.store(++turn, std::memory_order_release);
        for (++turn; ball.value.load(std::memory_order_acquire) != turn;) {
        }
      }
      rounds.push_back(ns_since(start) / made);
    }
    ball.value = over;
    std::ranges::sort(rounds);
    return rounds[most_rounds / 2];
  });
  return server.get();
}

BareFile::BareFile(const std::filesystem::path& directory, Cache cache, std::size_t write_bytes,
                   std::size_t writes)
    : scratch_(directory),
      file_(open((scratch_.path() / "file").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)),
      write_bytes_(write_bytes),
      writes_(writes) {
  if (cache == Cache::bypassed) fcntl(file_.get(), F_SETFL, O_DIRECT);
  bytes_.reserve(write_bytes);
  std::fill_n(bytes_.data(), write_bytes, 'x');
}

std::vector<double> BareFile::flush_times_ns() const {
  std::vector<double> times;
  for (std::size_t offset = 0; times.size() < writes_; offset += write_bytes_) {
    const auto start = steady_clock::now();
    if (pwrite(file_.get(), bytes_.data(), write_bytes_, static_cast<off_t>(offset)) < 0 ||
        fdatasync(file_.get()) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write and flush a file");
    }
    times.push_back(ns_since(start));
  }
  return times;
}

}  // namespace segue::doctor
