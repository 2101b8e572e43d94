#include <segue/perf/cpu_counters.hpp>

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace segue::perf {
namespace {

struct Kind {
  std::string_view name;
  std::uint32_t type;
  std::uint64_t config;
  bool is_kernel_only = false;  // Counted in user mode alone, it would read zero.
};

constexpr std::array<Kind, 8> kinds{{
    {"cpu_ns", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"context_switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, true},
    {"page_faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
}};

enum class Scope : std::uint8_t { all, user };

/// A descriptor, or the negated error.
int open_event(const Kind& kind, Scope scope) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = kind.type;
  attributes.config = kind.config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  if (scope == Scope::user) attributes.exclude_kernel = attributes.exclude_hv = 1;
  const long result = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  return result < 0 ? -errno : static_cast<int>(result);
}

std::string explain(const Kind& kind, int error) {
  switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
      return "this processor, or the virtual machine on it, does not offer the counter";
    case EACCES:
      return std::string("it needs CAP_PERFMON, or kernel.perf_event_paranoid at ") +
             (kind.is_kernel_only ? "1" : "2") + " or lower";
    case EPERM:
    case ENOSYS:
      return "perf_event_open is refused, as by a container's seccomp profile";
    default:
      return "perf_event_open failed: " + std::generic_category().message(error);
  }
}

}  // namespace

CpuCounts unavailable_cpu_counts(const std::string& reason) {
  CpuCounts counts;
  for (const Kind& kind : kinds) counts.push_back({.name = kind.name, .note = reason});
  return counts;
}

CpuCounters::CpuCounters() {
  for (const Kind& kind : kinds) {
    Event& event = events_.emplace_back(Event{open_event(kind, Scope::all)});
    if (event.descriptor == -EACCES && !kind.is_kernel_only) {
      event.descriptor = open_event(kind, Scope::user);
      if (&kind != kinds.data()) event.note = "in user mode only";  // The clock heeds no mode.
    }
    if (event.descriptor < 0) event.note = explain(kind, -event.descriptor);
  }
}

CpuCounters::~CpuCounters() {
  for (const Event& event : events_) {
    if (event.descriptor >= 0) close(event.descriptor);
  }
}

CpuCounts CpuCounters::read() const {
  CpuCounts counts;
  for (const Event& event : events_) {
    CpuCount& count = counts.emplace_back(kinds.at(counts.size()).name, std::nullopt, event.note);
    if (event.descriptor < 0) continue;
    std::array<std::uint64_t, 3> reading{};
    const bool has_read = ::read(event.descriptor, reading.data(), sizeof reading) > 0;
    const auto [value, enabled_ns, running_ns] = reading;
    if (!has_read || (running_ns == 0 && enabled_ns > 0)) {
      count.note = "others have had the processor's counters all the time";
    } else if (running_ns == enabled_ns) {
      count.value = value;
    } else {  // It has taken turns with others.
      count.value =
          static_cast<std::uint64_t>(static_cast<long double>(value) * enabled_ns / running_ns);
    }
  }
  return counts;
}

}  // namespace segue::perf
