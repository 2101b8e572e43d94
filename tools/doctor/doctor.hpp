#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

/// Looks at whether this host suits the engine.
namespace segue::doctor {

enum class Verdict : std::uint8_t {
  ok,
  note,     ///< Worth knowing, and often cannot be helped.
  warning,  ///< It costs speed, or is a risk that depends on the site.
  problem,  ///< It would lose messages, or keep the engine from running.
};

struct Finding {
  std::string check{};
  Verdict verdict = Verdict::ok;
  std::string text{};
  std::string fix{};  ///< Unless it is ok.
};

/// What is to run here.
struct Patient {
  std::filesystem::path data_dir{};  ///< Empty without a journal.
  std::vector<int> cpus{};           ///< Of the workers, if they are listed.
  std::size_t workers = 0;           ///< If they are counted.
  bool spins = false;

  /// Where `proc` and `sys` are.
  std::filesystem::path root = "/";
};

using Findings = std::vector<Finding>;

/// The clock, the quota, the topology, the time between cores and the governor.
Findings examine_processors(const Patient& patient);

/// io_uring, the counters and the limits.
Findings examine_kernel(const Patient& patient);

/// The data directory's file system, room and flush time.
Findings examine_disk(const Patient& patient);

/// The first line of a file of the system's. Empty if there is none.
std::string setting(const std::filesystem::path& file);

}  // namespace segue::doctor
