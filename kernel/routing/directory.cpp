#include "kernel/routing/directory.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "kernel/routing/names.hpp"

namespace segue {
namespace {

/// Counters left unused at the end of each worker's, so that no two workers share a line.
constexpr std::size_t padding = 8;

}  // namespace

Directory::Directory(std::vector<Entry> entries, std::size_t workers)
    : entries_(std::move(entries)) {
  while (traffic_.size() < workers) traffic_.emplace_back(entries_.size() + padding);
  for (const Entry& entry : entries_) lockers_.insert(entry.locker);
  list_names();
  table_ = NameTable(names_.size());
  for (const Name& name : std::views::reverse(names_)) {  // Targets first: they are used most.
    const std::vector<std::uint32_t>& inputs = groups_[name.group];
    const std::vector<Route*>& routes = entries_[inputs[0]].routes;
    table_.add(name.spelling, name.locker, name.group,
               inputs.size() == 1 && routes.size() == 1 ? routes[0] : nullptr);
  }
}

void Directory::list_names() {
  const auto add = [this](const std::string& spelling, std::uint32_t locker, std::size_t group) {
    names_.push_back({spelling, locker, static_cast<std::uint32_t>(group)});
    if (std::string folded = names::folded(spelling); folded != spelling) {
      names_.push_back({std::move(folded), locker, static_cast<std::uint32_t>(group)});
    }
  };

  std::map<std::string, std::vector<std::uint32_t>> targets;
  for (std::uint32_t input = 0; input < entries_.size(); ++input) {
    const Entry& entry = entries_[input];
    groups_.push_back({input});
    add(entry.path, entry.locker, input);
    add(entry.path.substr(entry.path.find('/') + 1), entry.locker, input);
    if (!entry.target.empty()) targets[names::folded(entry.target)].push_back(input);
  }
  for (const auto& [folded, inputs] : targets) {
    if (inputs.size() > 1) groups_.push_back(inputs);
    add("@" + entries_[inputs[0]].target, 0, inputs.size() > 1 ? groups_.size() - 1 : inputs[0]);
  }
}

const Directory::Match* Directory::find(std::string_view name, std::uint32_t locker,
                                        std::string& scratch) const {
  if (const Match* match = table_.find(name, locker)) return match;
  names::fold(name, scratch);
  return table_.find(scratch, locker);
}

void Directory::add_traffic(std::uint32_t input, perf::Traffic<>& total) const noexcept {
  for (const auto& counters : traffic_) total += counters[input];
}

}  // namespace segue
