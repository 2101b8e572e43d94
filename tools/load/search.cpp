#include "tools/load/search.hpp"

#include <cmath>
#include <utility>

namespace segue::load {
namespace {

/// With fewer messages in a step, there is no p99.
constexpr double least_messages = 100;

/// To three digits, so that two searches can be compared by eye.
double round_off(double rate) {
  const double unit = std::pow(10, std::floor(std::log10(rate)) - 2);
  return std::round(rate / unit) * unit;
}

}  // namespace

bool holds(const Result& result, std::chrono::nanoseconds p99) {
  return result.is_sound() && !result.was_interrupted && result.has_kept_up() &&
         !result.latency_ns.empty() &&
         std::cmp_less_equal(result.latency_ns.percentile(99), p99.count());
}

std::optional<double> search(const Measure& measure, std::chrono::nanoseconds p99) {
  const Result flat_out = measure(std::nullopt);
  bool may_go_on = flat_out.is_sound() && !flat_out.was_interrupted && flat_out.rate > 0;
  std::optional<double> best;
  double too_high = flat_out.rate;
  const auto attempt = [&](double roughly) {
    const double rate = round_off(roughly);
    const Result result = measure(rate);
    may_go_on = result.is_sound() && !result.was_interrupted;
    if (holds(result, p99)) best = rate;
    return best == rate;
  };

  // A target that sleeps can be slower at a low rate, so a miss there rules out nothing.
  if (may_go_on) attempt(flat_out.rate / 10);
  while (may_go_on && (best ? too_high > *best * (1 + search_resolution)
                            : too_high / 2 * flat_out.seconds >= least_messages)) {
    const double rate = (best.value_or(0) + too_high) / 2;
    if (!attempt(rate)) too_high = best || rate > flat_out.rate / 10 ? rate : rate / 2;
  }
  return best;
}

}  // namespace segue::load
