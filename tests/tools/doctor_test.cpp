#include "tools/doctor/doctor.hpp"

#include <cstdlib>

#include "tests/support/rig.hpp"
#include "tools/files.hpp"

namespace segue::test {
namespace {

using doctor::Verdict;

// NOLINTBEGIN(concurrency-mt-unsafe): each test has the process to itself

class Doctor : public ::testing::Test {
 protected:
  ~Doctor() override { unsetenv("HWLOC_SYNTHETIC"); }

  void plant(const std::string& file, const std::string& content) const {
    create_directories((patient.root / file).parent_path());
    write_file(patient.root / file, content + "\n");
  }

  [[nodiscard]] doctor::Finding find(
      const std::string& check,
      doctor::Findings (*examine)(const doctor::Patient&) = doctor::examine_processors) const {
    const doctor::Findings findings = examine(patient);
    for (const doctor::Finding& finding : findings) {
      EXPECT_EQ(finding.fix.empty(), finding.verdict == Verdict::ok) << finding.check;
    }
    const auto found = std::ranges::find(findings, check, &doctor::Finding::check);
    return found != findings.end() ? *found : doctor::Finding();
  }

  Scratch scratch{std::filesystem::temp_directory_path()};
  doctor::Patient patient{.cpus = {0}, .root = scratch.path()};
};

TEST_F(Doctor, FindsAQuotaInAnyGroupAbove) {
  plant("proc/self/cgroup", "0::/system.slice/segue.service");
  plant("sys/fs/cgroup/system.slice/segue.service/cpu.max", "max 100000");
  EXPECT_EQ(find("CPU quota").text, "none");
  plant("sys/fs/cgroup/system.slice/cpu.max", "50000 100000");
  EXPECT_THAT(find("CPU quota").text, HasSubstr("0.5 CPUs' worth"));
  plant("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "25000");
  plant("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_THAT(find("CPU quota").text, HasSubstr("0.25 CPUs' worth"));
  EXPECT_THAT(find("CPU quota").fix, HasSubstr("workers = 1"));
}

TEST_F(Doctor, GivesTheFixForAClockAGovernorAndALimit) {
  plant("sys/devices/system/clocksource/clocksource0/current_clocksource", "hpet");
  plant("sys/devices/system/clocksource/clocksource0/available_clocksource", "tsc hpet");
  plant("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave");
  plant("proc/sys/net/core/somaxconn", "128");
  EXPECT_THAT(find("clock").fix, HasSubstr("echo tsc >"));
  EXPECT_THAT(find("governor").fix, HasSubstr("performance"));
  EXPECT_THAT(find("accept queue", doctor::examine_kernel).fix, HasSubstr("somaxconn"));
}

TEST_F(Doctor, KnowsWhichCpusShareACoreOrACache) {
  setenv("HWLOC_SYNTHETIC", "pack:2 l3:1 core:2 pu:2", 1);
  patient.cpus = {0, 1};
  EXPECT_THAT(find("topology").text, HasSubstr("share a core"));
  EXPECT_THAT(find("topology").fix, HasSubstr("cpus = [7, 5]"));
  patient.cpus = {0, 4};
  EXPECT_THAT(find("topology").text, HasSubstr("separate caches"));
  patient.cpus = {0, 2};
  EXPECT_EQ(find("topology").verdict, Verdict::ok);
  patient.cpus = {8};
  EXPECT_EQ(find("topology").verdict, Verdict::problem);
}

// NOLINTEND(concurrency-mt-unsafe)

TEST_F(Doctor, TimesAFlushAndLeavesNothingBehind) {
  patient.data_dir = scratch.path() / "not" / "yet";
  EXPECT_THAT(find("flush", doctor::examine_disk).text, HasSubstr("acknowledgements a second"));
  EXPECT_TRUE(is_empty(scratch.path()));
  patient.data_dir = "/dev/shm/segue-data";
  EXPECT_EQ(find("data directory", doctor::examine_disk).verdict, Verdict::problem);
  patient.data_dir = "/proc/segue-data";
  EXPECT_EQ(find("flush", doctor::examine_disk).verdict, Verdict::problem);
}

}  // namespace
}  // namespace segue::test
