#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <system_error>
#include <tuple>

#include <segue/perf/cpu_counters.hpp>
#include <segue/reactor.hpp>
#include <segue/text.hpp>

#include "tools/doctor/doctor.hpp"
#include "tools/doctor/probes.hpp"
#include "tools/figures.hpp"

namespace segue::doctor {
namespace {

namespace fs = std::filesystem;

/// Ten thousand connections, and some to spare.
constexpr rlim_t wanted_files = 16'384;
constexpr rlim_t wanted_locked_bytes = rlim_t{8} << 20;
constexpr long wanted_accept_queue = 1024;
constexpr std::uint64_t wanted_free_bytes = std::uint64_t{1} << 30;

/// A solid-state disk is well under this, and one that turns well over.
constexpr double slow_flush_ns = 2e6;

Finding check_uring() {
  const std::optional<std::string> refusal = io::uring_refusal();
  if (!refusal) return {"io_uring", Verdict::ok, "available"};
  return {"io_uring", Verdict::warning, *refusal + "; epoll is used in its place",
          "It needs Linux 6.1, sysctl kernel.io_uring_disabled=0, and in a container a seccomp "
          "profile that allows io_uring_setup, io_uring_enter and io_uring_register."};
}

Finding check_counters() {
  std::map<std::string, std::string> missing;  // By the reason.
  for (const auto& [name, value, note] : perf::CpuCounters().read()) {
    if (!value) missing[note] += text::join(missing[note].empty() ? "" : ", ", name);
  }
  if (missing.empty()) return {"CPU counters", Verdict::ok, "all are available"};
  std::string text;
  for (const auto& [reason, names] : missing) {
    text += text::join(text.empty() ? "" : "; ", names, " are unavailable: ", reason);
  }
  return {"CPU counters", Verdict::note, text,
          "Only tuning misses them. They need sysctl kernel.perf_event_paranoid=1, and a virtual "
          "machine needs its PMU turned on."};
}

Finding check_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const std::string text = "up to " + figures::exact(limit.rlim_max);
  if (limit.rlim_max >= wanted_files) return {"open files", Verdict::ok, text};
  return {"open files", Verdict::warning, text + ", and each connection takes one",
          "Raise the hard limit: LimitNOFILE=524288 in a systemd unit, or --ulimit nofile=524288."};
}

Finding check_locked_memory() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const std::string text =
      limit.rlim_cur == RLIM_INFINITY ? "no limit" : text::size(limit.rlim_cur);
  if (limit.rlim_cur >= wanted_locked_bytes) return {"locked memory", Verdict::ok, text};
  return {"locked memory", Verdict::warning, text + ", which may be too little for io_uring",
          "LimitMEMLOCK=64M in a systemd unit, or ulimit -l 65536."};
}

Finding check_accept_queue(const Patient& patient) {
  const std::string length = setting(patient.root / "proc/sys/net/core/somaxconn");
  if (length.empty() || std::strtol(length.c_str(), nullptr, 10) >= wanted_accept_queue) {
    return {"accept queue", Verdict::ok, length.empty() ? "not shown here" : length};
  }
  return {"accept queue", Verdict::warning,
          length + ", so senders that all reconnect at once may be turned away",
          "sysctl net.core.somaxconn=4096"};
}

Finding check_file_system(const fs::path& directory) {
  struct statfs system{};
  statfs(directory.c_str(), &system);
  const std::string name = directory.string();
  const auto unfit = [&name](Verdict verdict, const char* why) -> Finding {
    return {"data directory", verdict, name + why, "Set data_dir to a directory on a local disk."};
  };
  switch (static_cast<std::uint32_t>(system.f_type)) {
    case TMPFS_MAGIC:
    case RAMFS_MAGIC:
      return unfit(Verdict::problem, " is in memory, so a power loss takes acknowledged messages");
    case OVERLAYFS_SUPER_MAGIC:
      return unfit(Verdict::warning, " is on an overlay, which goes when its container does");
    case NFS_SUPER_MAGIC:
    case SMB2_SUPER_MAGIC:
    case CIFS_SUPER_MAGIC:
    case FUSE_SUPER_MAGIC:
      return unfit(
          Verdict::warning,
          " is on a network or user-space file system, whose flushes and locks may not hold");
    default:
      break;
  }
  const std::uint64_t free = fs::space(directory).available;
  const std::string text = text::join(name, " has ", text::size(free), " free");
  if (free >= wanted_free_bytes) return {"data directory", Verdict::ok, text};
  return {"data directory", Verdict::warning, text + ", and inputs pause when it is nearly full",
          "Free some space, or set data_dir to a larger disk."};
}

Finding check_flush(const fs::path& directory) try {
  const BareFile file(directory, BareFile::Cache::bypassed, journal::block_bytes, 50);
  std::ignore = file.flush_times_ns();  // The journal too writes over space that it has written.
  std::vector<double> times = file.flush_times_ns();
  std::ranges::sort(times);
  const double median = times[times.size() / 2];
  const std::string text =
      text::join(figures::time(median), " (slowest ", figures::time(times.back()),
                 "), so a sender that waits gets up to ", figures::amount(1e9 / median),
                 " acknowledgements a second");
  if (median < slow_flush_ns) return {"flush", Verdict::ok, text};
  return {"flush", Verdict::warning, text,
          "Set data_dir to an SSD with power-loss protection. More connections, or a wider window, "
          "share each flush."};
} catch (const std::system_error& error) {
  return {"flush", Verdict::problem, error.what(),
          "Run this as the engine's user, and let that write to data_dir."};
}

}  // namespace

Findings examine_kernel(const Patient& patient) {
  return {check_uring(), check_counters(), check_files(), check_locked_memory(),
          check_accept_queue(patient)};
}

Findings examine_disk(const Patient& patient) {
  if (patient.data_dir.empty()) {
    return {{"data directory", Verdict::note,
             R"(durability is "memory", so a crash loses the messages under way)",
             R"(If they matter, set durability = "disk".)"}};
  }
  // The engine makes its directory, so until then the one above stands for it.
  fs::path directory = absolute(patient.data_dir).lexically_normal();
  for (std::error_code unknown; !exists(directory, unknown) && directory.has_relative_path();) {
    directory = directory.parent_path();
  }
  return {check_file_system(directory), check_flush(directory)};
}

}  // namespace segue::doctor
