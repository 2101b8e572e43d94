#include <hwloc.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sstream>

#include <segue/text.hpp>

#include "kernel/runtime/clock.hpp"
#include "kernel/runtime/cpus.hpp"
#include "tools/doctor/doctor.hpp"
#include "tools/doctor/probes.hpp"
#include "tools/figures.hpp"

namespace segue::doctor {
namespace {

namespace fs = std::filesystem;

/// Cores that share a cache are well under this.
constexpr double far_round_trip_ns = 250;

constexpr std::size_t most_pairs = 16;

std::string list_of(const std::vector<int>& cpus) {
  std::string list;
  for (const int cpu : cpus) list += text::join(list.empty() ? "" : ", ", cpu);
  return "[" + list + "]";
}

/// Where the workers would run.
std::vector<int> cpus_of(const Patient& patient, const std::vector<int>& allowed) {
  if (!patient.cpus.empty()) return patient.cpus;
  const std::size_t count = std::clamp<std::size_t>(patient.workers, 1, allowed.size());
  return {allowed.rbegin(), allowed.rbegin() + static_cast<std::ptrdiff_t>(count)};
}

Finding check_clock(const Patient& patient) {
  const fs::path folder = patient.root / "sys/devices/system/clocksource/clocksource0";
  const std::string source = setting(folder / "current_clocksource");
  if (source == "tsc" && Clock().is_tsc()) {
    return {"clock", Verdict::ok, "the TSC is invariant, and is the kernel's clock source"};
  }
  const bool is_on_offer =
      source != "tsc" && (setting(folder / "available_clocksource") + " ").contains("tsc ");
  return {"clock", source == "hpet" || source == "acpi_pm" ? Verdict::warning : Verdict::note,
          text::join(
              "deadlines use clock_gettime, which is slower than the TSC; the kernel's source is ",
              source.empty() ? "unknown" : source),
          is_on_offer ? "echo tsc > " + (folder / "current_clocksource").string()
                      : "On x86, have the hypervisor pass on an invariant TSC (invtsc in QEMU)."};
}

/// In CPUs: the least that any control group above this process allows.
std::optional<double> find_quota(const fs::path& root) {
  std::optional<double> least;
  const auto heed = [&least](const std::string& quota_and_period) {
    double quota = 0;
    double period = 0;
    if (std::istringstream(quota_and_period) >> quota >> period && quota > 0) {
      least = std::min(least.value_or(quota / period), quota / period);
    }
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const fs::path own = line.substr(std::min(line.find(":/") + 2, line.size()));
    for (fs::path group = own;; group = group.parent_path()) {
      const fs::path first_version = root / "sys/fs/cgroup/cpu" / group;
      heed(setting(root / "sys/fs/cgroup" / group / "cpu.max"));
      heed(setting(first_version / "cpu.cfs_quota_us") + " " +
           setting(first_version / "cpu.cfs_period_us"));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

Finding check_quota(const Patient& patient, std::size_t cpus) {
  const std::optional<double> quota = find_quota(patient.root);
  if (!quota) return {"CPU quota", Verdict::ok, "none"};
  const std::string text = text::join(figures::amount(*quota), " CPUs' worth, on ", cpus, " CPUs");
  if (*quota >= static_cast<double>(cpus)) return {"CPU quota", Verdict::ok, text};
  return {
      "CPU quota", Verdict::warning,
      text + "; once it is spent, every thread stands still for the rest of its period",
      text::join("Give the engine a cpuset in place of the quota (--cpuset-cpus, AllowedCPUs=), "
                 "or set workers = ",
                 std::max(static_cast<int>(*quota) - 1, 1),
                 patient.spins ? " and idle = \"adaptive\"." : ".")};
}

/// Which CPUs share what.
class Layout {
 public:
  Layout() {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) throw std::bad_alloc();
    topology_.reset(topology);
    if (hwloc_topology_load(topology) != 0) throw std::runtime_error("hwloc cannot read this host");
  }

  [[nodiscard]] int count(hwloc_obj_type_t type) const {
    return hwloc_get_nbobjs_by_type(topology_.get(), type);
  }

  /// Null if the CPU has no such part, or is not known.
  [[nodiscard]] hwloc_obj_t part_of(int cpu, hwloc_obj_type_t type) const {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology_.get(), static_cast<unsigned>(cpu));
    return unit != nullptr ? hwloc_get_ancestor_obj_by_type(topology_.get(), type, unit) : nullptr;
  }

  [[nodiscard]] std::size_t parts_of(const std::vector<int>& cpus, hwloc_obj_type_t type) const {
    std::set<hwloc_obj_t> parts;
    for (const int cpu : cpus) parts.insert(part_of(cpu, type));
    return parts.size();
  }

  /// Up to so many CPUs on separate cores behind the last one's cache.
  [[nodiscard]] std::vector<int> close_cores(std::size_t wanted) const {
    std::vector<int> cpus;
    for (int index = count(HWLOC_OBJ_PU); index-- > 0 && cpus.size() < wanted;) {
      hwloc_obj_t unit =
          hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PU, static_cast<unsigned>(index));
      cpus.push_back(static_cast<int>(unit->os_index));
      if (shares_a_core(cpus) || is_scattered(cpus)) cpus.pop_back();
    }
    return cpus;
  }

  [[nodiscard]] bool shares_a_core(const std::vector<int>& cpus) const {
    return count(HWLOC_OBJ_CORE) > 0 && parts_of(cpus, HWLOC_OBJ_CORE) < cpus.size();
  }
  [[nodiscard]] bool is_scattered(const std::vector<int>& cpus) const {
    return parts_of(cpus, HWLOC_OBJ_L3CACHE) > 1 || parts_of(cpus, HWLOC_OBJ_PACKAGE) > 1;
  }

 private:
  std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> topology_{
      nullptr, hwloc_topology_destroy};
};

Finding check_topology(const Patient& patient, const std::vector<int>& cpus) {
  const Layout layout;
  const std::string text =
      text::join("CPUs: ", layout.count(HWLOC_OBJ_PU), ", cores: ", layout.count(HWLOC_OBJ_CORE),
                 ", L3 caches: ", layout.count(HWLOC_OBJ_L3CACHE),
                 ", NUMA nodes: ", layout.count(HWLOC_OBJ_NUMANODE));
  const std::vector<int> close = layout.close_cores(std::max(cpus.size(), patient.workers));
  const std::string fix =
      text::join("Set workers = ", close.size(), " and cpus = ", list_of(close), ".");
  for (const int cpu : cpus) {
    if (layout.part_of(cpu, HWLOC_OBJ_MACHINE) != nullptr) continue;
    return {"topology", Verdict::problem, text::join(text, "; this process has no CPU ", cpu), fix};
  }
  if (patient.workers > cpus.size() || layout.shares_a_core(cpus)) {
    return {"topology", Verdict::warning, text + "; workers on " + list_of(cpus) + " share a core",
            fix};
  }
  if (layout.is_scattered(cpus)) {
    return {
        "topology", Verdict::note,
        text + "; workers on " + list_of(cpus) + " have separate caches, so crossings cost more",
        "Unless their routes are independent: " + fix};
  }
  if (patient.spins && std::ssize(cpus) >= layout.count(HWLOC_OBJ_PU)) {
    return {"topology", Verdict::warning,
            text + "; spinning workers leave none for the journal and the system",
            R"(Set idle = "adaptive", or use fewer workers.)"};
  }
  return {"topology", Verdict::ok, text};
}

Finding check_crossing(int from, const std::vector<int>& allowed) {
  std::vector<int> others = allowed;
  if (std::erase(others, from) == 0 || others.empty()) {
    return {"core to core", Verdict::note, "there is no pair of CPUs to measure",
            "With a second CPU, the journal and the system need not interrupt the worker."};
  }
  std::multimap<double, int> times;
  for (std::size_t index = 0; index < others.size(); index += (others.size() / most_pairs) + 1) {
    times.emplace(cache_line_round_trip_ns(from, others[index]), others[index]);
  }
  const auto [nearest_ns, nearest] = *times.begin();
  const auto [farthest_ns, farthest] = *times.rbegin();
  std::string text = text::join("a cache line goes from CPU ", from, " to ", nearest,
                                " and back in ", figures::time(nearest_ns));
  if (times.size() > 1) {
    text += text::join(", and to ", farthest, " in ", figures::time(farthest_ns));
  }
  if (nearest_ns < far_round_trip_ns) return {"core to core", Verdict::ok, text};
  return {"core to core", Verdict::note, text + ", which is slow",
          "Leave placement automatic, so that messages stay on one worker. Pin a virtual machine's "
          "CPUs to cores that share a cache."};
}

Finding check_governor(const Patient& patient, const std::vector<int>& cpus) {
  std::string governor;
  for (const int cpu : cpus) {
    governor = setting(patient.root /
                       text::join("sys/devices/system/cpu/cpu", cpu, "/cpufreq/scaling_governor"));
    if (governor.empty() || governor == "performance") continue;
    return {"governor", Verdict::warning,
            text::join("CPU ", cpu, " has ", governor, ", so it starts slowly after a pause"),
            "cpupower frequency-set --governor performance"};
  }
  return {"governor", Verdict::ok,
          governor.empty() ? "none here; any hypervisor decides the frequency" : governor};
}

}  // namespace

std::string setting(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

Findings examine_processors(const Patient& patient) {
  const std::vector<int> allowed = allowed_cpus();
  const std::vector<int> cpus = cpus_of(patient, allowed);
  return {check_clock(patient), check_quota(patient, allowed.size()), check_topology(patient, cpus),
          check_crossing(cpus[0], allowed), check_governor(patient, cpus)};
}

}  // namespace segue::doctor
