#include <algorithm>
#include <deque>
#include <unordered_set>

#include "io/history/view.hpp"

namespace segue::history {
namespace {

// A batch file can have any number of parts.
constexpr std::size_t most_shown = 100;
constexpr std::size_t most_relatives = 2000;

/// A message with its ancestors, and then the descendants of each of those, nearest first.
class Family {
 public:
  Family(View& view, MessageId id) : view_(view) {
    std::vector<MessageId> line;
    for (MessageId next = id; next != 0 && add(next); next = members_.back().front().parent) {
      line.push_back(next);
    }
    for (std::size_t index = 0; index < line.size(); ++index) add_descendants(index);
    std::ranges::reverse(members_.begin(), members_.begin() + std::ssize(line));
  }

  [[nodiscard]] const std::deque<std::vector<Row>>& members() const noexcept { return members_; }
  [[nodiscard]] bool has_more() const noexcept { return has_more_; }

 private:
  bool add(MessageId id) {
    if (met_.size() == most_relatives || !met_.insert(id).second) return false;
    std::vector<Row> stays = view_.stays(id);
    const bool is_shown = std::ranges::any_of(stays, std::bind_front(&View::shows, &view_));
    has_more_ |= is_shown && shown_ == most_shown;
    if (stays.empty() || has_more_) return false;
    shown_ += is_shown ? 1 : 0;
    members_.push_back(std::move(stays));
    return true;
  }

  void add_descendants(std::size_t member) {
    for (std::size_t next = members_.size(); !has_more_; member = next++) {
      const Row& last = members_[member].back();
      for (const MessageId child : view_.tables.children(last.id, most_relatives)) {
        if (!has_more_) add(child);
      }
      if (last.batch != 0) add(last.batch);
      if (next == members_.size()) break;
    }
  }

  View& view_;
  std::deque<std::vector<Row>> members_;
  std::unordered_set<MessageId> met_;
  std::size_t shown_ = 0;
  bool has_more_ = false;
};

void add_stays(View& view, const std::vector<Row>& rows, std::vector<Stay>& stays) {
  std::size_t steps = 0;
  bool follows_one_shown = false;
  for (const Row& row : rows) {
    const bool is_linked = std::exchange(follows_one_shown, view.shows(row));
    if (!view.shows(row)) continue;
    Stay stay{.id = row.id, .state = row.state, .batch = row.batch, .first_step = steps};
    while (stay.steps.size() < row.marks.size())
      stay.steps.push_back(view.describe(row, stay.steps.size()));
    stay.locker = names::locker_of(stay.steps.back().component);
    if (row.ordinal == 0) stay.parent = row.parent;
    if (row.ordinal > 0) stay.from.emplace();
    if (row.state == Event::left) stay.to.emplace();
    if (is_linked) {
      stay.from = {stays.back().locker, steps - 1};
      stays.back().to = {stay.locker, steps};
    }
    steps += row.marks.size();
    stays.push_back(std::move(stay));
  }
}

}  // namespace

Path trace_path(View& view, MessageId id) {
  if (std::ranges::none_of(view.stays(id), std::bind_front(&View::shows, &view))) return {};
  const Family family(view, id);
  Path path{.has_more = family.has_more()};
  for (const std::vector<Row>& member : family.members()) add_stays(view, member, path.stays);
  std::ranges::stable_sort(path.stays, {}, [](const Stay& stay) { return stay.steps[0].time; });
  return path;
}

std::optional<Content> read_content(View& view, MessageId id, std::size_t step) {
  for (const Row& row : view.stays(id)) {
    if (!view.shows(row)) continue;
    if (step >= row.marks.size()) {
      step -= row.marks.size();
      continue;
    }
    const Mark& mark = row.marks[step];
    Content content{view.describe(row, step)};
    std::optional<Properties> properties = view.records.properties(mark.properties);
    const std::optional<std::string_view> body = view.records.body(mark.body);
    if (!properties || !body) break;
    content.body = *body;
    content.properties = std::move(*properties);
    return content;
  }
  return std::nullopt;
}

}  // namespace segue::history
