#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace segue::perf {

/// One counter of the processor or the operating system, for one thread.
struct CpuCount {
  std::string_view name{};

  /// Empty if it is unavailable, and then `note` says why.
  std::optional<std::uint64_t> value{};

  /// With a value, what that leaves out, if anything.
  std::string note{};
};

/// In this order: `cpu_ns`, `cycles`, `instructions`, `cache_misses`, `branch_misses`,
/// `context_switches`, `migrations` and `page_faults`.
using CpuCounts = std::vector<CpuCount>;

/// All of them, unavailable for one reason.
CpuCounts unavailable_cpu_counts(const std::string& reason);

/// Counts for the thread that makes it, through `perf_event_open`.
class CpuCounters {
 public:
  CpuCounters();
  CpuCounters(const CpuCounters&) = delete;
  CpuCounters& operator=(const CpuCounters&) = delete;
  ~CpuCounters();

  /// For any thread. If the counted one is running, each counter interrupts it for a moment.
  [[nodiscard]] CpuCounts read() const;

 private:
  struct Event {
    int descriptor = -1;
    std::string note{};
  };
  std::vector<Event> events_;
};

}  // namespace segue::perf
