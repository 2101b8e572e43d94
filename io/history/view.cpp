#include "io/history/view.hpp"

#include <algorithm>
#include <utility>

namespace segue::history {
namespace {

/// Usually enough for a body and the records of its steps, which lie beside it.
constexpr std::size_t look_bytes = std::size_t{16} << 10;

/// Of one message: more than the loop guard allows by default.
constexpr std::size_t most_stays = 256;

}  // namespace

View::View(const std::filesystem::path& file, journal::Folder& journal, const Lockers& visible)
    : folder(journal), tables(file, sqlite::Database::Access::read), records(journal, look_bytes) {
  if (!visible) return;
  std::ranges::transform(*visible, std::back_inserter(lockers.emplace()), term::locker);
}

bool View::shows(const Row& row) const {
  return !lockers || std::ranges::contains(*lockers, row.locker);
}

std::vector<Row> View::stays(MessageId id) { return tables.stays(id, most_stays); }

const StoredName& View::name_of(const Mark& mark) {
  if (!names_.contains(mark.where)) names_[mark.where] = StoredName::parse(tables.name(mark.where));
  return names_[mark.where];
}

std::optional<Direction> View::entrance_at(const Row& row, std::size_t index) {
  const Mark& mark = row.marks[index];
  const StoredName& here = name_of(mark);
  if (mark.event == Event::admitted) {
    // One that was injected for sending is admitted where it is then queued.
    const StoredName* next =
        index + 1 < row.marks.size() ? &name_of(row.marks[index + 1]) : nullptr;
    const bool stays = next != nullptr && row.marks[index + 1].event == Event::queued &&
                       next->kind == here.kind && next->component == here.component;
    return stays ? Direction::out : Direction::in;
  }
  if (mark.event != Event::queued && mark.event != Event::delivered) return std::nullopt;
  // Only from a point is it sure to be for the start of a route, and not for a filter within.
  const bool is_from_point =
      index > 0 ? name_of(row.marks[index - 1]).kind == ComponentKind::point : row.ordinal > 0;
  if (here.kind == ComponentKind::route && !is_from_point) return std::nullopt;
  return Direction::out;
}

Step View::describe(const Row& row, std::size_t index) {
  const Mark& mark = row.marks[index];
  const auto& [kind, component, within] = name_of(mark);
  Step step{.event = mark.event,
            .time = WallTime(std::chrono::nanoseconds(mark.time_ns)),
            .kind = kind,
            .component = component,
            .bytes = mark.body.size,
            .entrance = entrance_at(row, index)};
  const bool is_by_filter = mark.event == Event::changed || mark.event == Event::dropped ||
                            mark.event == Event::split || mark.event == Event::batched;
  if (is_by_filter && kind == ComponentKind::route) step.filter = within;
  if (mark.event != Event::failed && mark.event != Event::held) return step;
  if (std::optional<Reason> reason = records.reason(mark.properties)) {
    step.filter = std::move(reason->filter);
    step.cause = std::move(reason->cause);
    step.reply = std::move(reason->reply);
  }
  return step;
}

}  // namespace segue::history
