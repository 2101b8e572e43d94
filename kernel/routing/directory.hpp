#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/perf/counters.hpp>

#include "kernel/routing/name_table.hpp"

namespace segue {

/// Finds the input routers that a destination names. Once built it is only read, by all workers.
///
/// Each name is entered as it was declared and also folded. So a destination spelt as declared,
/// which is the usual case, needs no folding.
class Directory {
 public:
  /// An input router that is attached to at least one route.
  struct Entry {
    std::uint32_t locker;
    std::string path;    ///< As `#Locker/Folder/Name`.
    std::string target;  ///< Without the `@`; may be empty.
    std::vector<Route*> routes;
  };
  using Match = NameTable::Slot;

  Directory(std::vector<Entry> entries, std::size_t workers);

  /// `locker` is the sender's. Null if the destination is not valid.
  [[nodiscard]] const Match* find(std::string_view name, std::uint32_t locker,
                                  std::string& scratch) const;
  [[nodiscard]] const NameTable& exact_names() const noexcept { return table_; }

  /// Whether any input lies in another locker.
  [[nodiscard]] bool reaches_beyond(std::uint32_t locker) const noexcept {
    return lockers_.size() > lockers_.count(locker);
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] const Entry& entry(std::uint32_t input) const noexcept { return entries_[input]; }
  [[nodiscard]] std::span<const std::uint32_t> inputs(const Match& match) const noexcept {
    return groups_[match.group];
  }

  /// One worker's counters, by input.
  [[nodiscard]] std::span<perf::Traffic<perf::Counter>> traffic(std::size_t worker) noexcept {
    return traffic_[worker];
  }
  void add_traffic(std::uint32_t input, perf::Traffic<>& total) const noexcept;

 private:
  struct Name {
    std::string spelling;
    std::uint32_t locker;
    std::uint32_t group;
  };
  void list_names();

  NameTable table_;
  std::vector<Entry> entries_;
  std::set<std::uint32_t> lockers_;
  std::vector<Name> names_;
  std::vector<std::vector<std::uint32_t>> groups_;  // Each input alone, then the shared targets.
  std::vector<std::vector<perf::Traffic<perf::Counter>>> traffic_;
};

}  // namespace segue
