#include "tools/notify/board.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace segue::notify {

std::string_view to_string(Kind kind) noexcept {
  constexpr std::array words{"idle",        "unconnected", "large-queue",      "old-queue",
                             "certificate", "errors",      "stopped-in-error", "low-disk"};
  return words[static_cast<std::size_t>(kind)];
}

Severity severity_of(Kind kind) noexcept {
  return kind >= Kind::errors ? Severity::error : Severity::warning;
}

std::vector<Notification> Board::settle(const std::vector<Notification>& findings, WallTime now) {
  const std::scoped_lock lock(mutex_);
  Standing former = std::exchange(standing_, {});
  std::vector<Notification> raised;
  for (const Notification& finding : findings) {
    const std::tuple key(finding.kind, finding.component_kind, finding.component);
    const auto before = former.extract(key);
    Notification& standing = standing_[key] = finding;
    standing.raised = before ? before.mapped().raised : now;
    if (!before) raised.push_back(standing);
  }
  std::vector<Notification> changes;
  for (auto& [key, gone] : former) {
    gone.cleared = now;
    changes.push_back(gone);
    cleared_.push_front(std::move(gone));
    if (cleared_.size() > most_cleared) cleared_.pop_back();
  }
  changes.insert(changes.end(), raised.begin(), raised.end());
  return changes;
}

std::vector<Notification> Board::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Notification> all;
  all.reserve(standing_.size() + cleared_.size());
  for (const auto& [key, standing] : standing_) all.push_back(standing);
  std::ranges::stable_sort(all, std::greater(), &Notification::raised);
  all.insert(all.end(), cleared_.begin(), cleared_.end());
  return all;
}

}  // namespace segue::notify
