#include "kernel/runtime/clock.hpp"

#include <cmath>
#include <fstream>
#include <optional>
#include <string>
#include <thread>

#if defined(__x86_64__)
#include <cpuid.h>
#include <x86intrin.h>
#endif

namespace segue {
namespace {

using namespace std::chrono_literals;

/// Well above the error of the calibration below, which is about ten parts in a million.
constexpr double tsc_allowance = 1.00005;

/// About twenty years of ticks: later than anything, and still safe to add to a reading.
constexpr double longest_ticks = 0x1p61;

#if defined(__x86_64__)

bool tsc_is_trusted() {
  constexpr unsigned power_management_leaf = 0x80000007;
  constexpr unsigned invariant_tsc = 1U << 8U;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx);
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return (edx & invariant_tsc) != 0 && source == "tsc";
}

struct Sample {
  std::uint64_t ticks = 0;
  std::chrono::steady_clock::time_point time;
};

/// Both clocks at one moment: of several tries, the one that was disturbed least.
Sample sample() {
  Sample best;
  std::uint64_t narrowest = std::numeric_limits<std::uint64_t>::max();
  for (int attempt = 0; attempt < 32; ++attempt) {
    const std::uint64_t before = __rdtsc();
    const auto time = std::chrono::steady_clock::now();
    const std::uint64_t width = __rdtsc() - before;
    if (width < narrowest) {
      narrowest = width;
      best = {.ticks = before + (width / 2), .time = time};
    }
  }
  return best;
}

std::optional<double> measure_ns_per_tick() {
  if (!tsc_is_trusted()) return std::nullopt;
  const Sample first = sample();
  std::this_thread::sleep_for(4ms);
  const Sample second = sample();
  return static_cast<double>((second.time - first.time).count()) /
         static_cast<double>(second.ticks - first.ticks);
}

#else

std::optional<double> measure_ns_per_tick() { return std::nullopt; }

#endif

}  // namespace

Clock::Clock(const ManualClock* manual) : manual_(manual) {
  if (manual == nullptr) {
    static const std::optional<double> measured = measure_ns_per_tick();
    tsc_ = measured.has_value();
    ns_per_tick_ = measured.value_or(1);
  }
  anchor();
}

Ticks Clock::ticks(std::chrono::nanoseconds length) const noexcept {
  const double exact = static_cast<double>(length.count()) / ns_per_tick_;
  return static_cast<Ticks>(
      std::min(std::ceil(tsc_ ? exact * tsc_allowance : exact), longest_ticks));
}

// Renewed often, so that wall time follows the system's clock and not the calibration.
void Clock::anchor() noexcept {
  anchor_ = now();
  anchor_wall_ns_ =
      is_manual() ? anchor_ : std::chrono::system_clock::now().time_since_epoch().count();
  anchor_expiry_ = anchor_ + ticks(100ms);
}

}  // namespace segue
