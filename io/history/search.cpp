#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>

#include "io/history/view.hpp"

namespace segue::history {
namespace {

using std::chrono::steady_clock;

/// With no more candidates than this, their rows are quicker to read than another term's postings.
constexpr std::size_t few_candidates = 64;

/// Bodies are read forwards, in stretches of so many bytes or rows, newest stretch first.
constexpr std::size_t stretch_bytes = std::size_t{4} << 20;
constexpr std::size_t stretch_rows = 4096;

constexpr std::size_t headline_bytes = std::size_t{8} << 10;

class Search {
 public:
  Search(View& view, const Query& query)
      : view_(view), query_(query), bodies_(view.folder, journal::tuning::read_bytes) {
    // The rarest first, as far as can be told.
    if (!query.value.empty()) clauses_.push_back({term::value(query.value)});
    for (const auto& [name, value] : query.properties)
      clauses_.push_back({term::property(name, value)});
    if (query.state) clauses_.push_back({term::state(*query.state)});
    if (!query.components.empty()) {
      Terms& any = clauses_.emplace_back();
      for (const auto& [kind, name] : query.components) any.push_back(term::component(kind, name));
    }
    if (view.lockers) clauses_.push_back(*view.lockers);
  }

  Matches run() && {
    for (const Era& era : view_.tables.eras()) {
      if (row_number(era.segment, 0) >= query_.cursor || !overlaps(era.first_ns, era.last_ns))
        continue;
      std::vector<std::uint32_t> turns = candidates(era);
      while (!turns.empty()) {
        if (matches_.cursor && (is_full() || steady_clock::now() >= deadline_)) return matches_;
        search_stretch(era.segment, turns);
      }
    }
    if (!is_full()) matches_.cursor.reset();
    return matches_;
  }

 private:
  [[nodiscard]] bool is_full() const noexcept { return matches_.found.size() >= query_.limit; }

  [[nodiscard]] bool overlaps(std::int64_t first_ns, std::int64_t last_ns) const noexcept {
    return last_ns >= query_.since.time_since_epoch().count() &&
           first_ns < query_.before.time_since_epoch().count();
  }

  /// Ascending.
  std::vector<std::uint32_t> candidates(const Era& era) {
    std::vector<std::uint32_t> turns(clauses_.empty() ? era.rows : 0);
    std::ranges::iota(turns, 1);
    for (const Terms& clause : clauses_) {
      std::vector<std::uint32_t> more;
      for (const Term term : clause) view_.tables.look_up(era.segment, term, more);
      if (clause.size() > 1) {
        std::ranges::sort(more);
        more.erase(std::ranges::unique(more).begin(), more.end());
      }
      if (&clause != clauses_.data()) {
        std::erase_if(more,
                      [&](std::uint32_t turn) { return !std::ranges::binary_search(turns, turn); });
      }
      turns = std::move(more);
      if (turns.size() <= few_candidates) break;
    }
    std::erase_if(
        turns, [&](std::uint32_t turn) { return row_number(era.segment, turn) >= query_.cursor; });
    return turns;
  }

  /// Takes some from the end.
  void search_stretch(journal::Segment segment, std::vector<std::uint32_t>& turns) {
    std::vector<Row> rows;
    const std::size_t most = query_.text.empty() ? query_.limit : stretch_rows;
    for (std::size_t read = 0, bytes = 0; !turns.empty() && read < most && bytes < stretch_bytes;
         ++read) {
      matches_.cursor = row_number(segment, turns.back());
      turns.pop_back();
      std::optional<Row> row = view_.tables.row(*matches_.cursor);
      if (!row || !has_terms(*row)) continue;
      bytes += row->marks.back().body.size;
      rows.push_back(std::move(*row));
    }
    std::ranges::reverse(rows);
    std::erase_if(rows, [this](const Row& row) { return !has_text(row) || is_superseded(row); });
    for (const Row& row : std::views::reverse(rows)) {
      matches_.found.push_back(describe(row));
      if (is_full()) return void(matches_.cursor = row.number);
    }
  }

  [[nodiscard]] bool has_terms(const Row& row) const {
    const auto has_any = [&row](const Terms& clause) {
      bool has = false;
      row.for_each_term([&](Term term) { has |= std::ranges::contains(clause, term); });
      return has;
    };
    return view_.shows(row) && overlaps(row.marks.front().time_ns, row.marks.back().time_ns) &&
           std::ranges::all_of(clauses_, has_any);
  }

  bool has_text(const Row& row) {
    if (query_.text.empty()) return true;
    journal::Place last{};
    return std::ranges::any_of(row.marks, [&](const Mark& mark) {
      return std::exchange(last, mark.body) != mark.body && has_text(mark);
    });
  }

  bool has_text(const Mark& mark) {
    const Properties properties = needle_.needs_charset()
                                      ? bodies_.properties(mark.properties).value_or(Properties())
                                      : Properties();
    return needle_.is_in(bodies_.body(mark.body).value_or(""), assumed_charset_in(properties));
  }

  /// A message is listed once, by the last of its stays that match.
  bool is_superseded(const Row& row) {
    return row.state == Event::left &&
           std::ranges::any_of(view_.stays(row.id), [&](const Row& later) {
             return later.ordinal > row.ordinal && has_terms(later) && has_text(later);
           });
  }

  Match describe(const Row& row) {
    const Mark& last = row.marks.back();
    Match match{row.id, row.state, view_.describe(row, row.marks.size() - 1)};
    match.properties = view_.records.properties(last.properties).value_or(Properties());
    match.headline = headline_of(view_.records.beginning(last.body, headline_bytes),
                                 assumed_charset_in(match.properties));
    return match;
  }

  View& view_;
  const Query& query_;
  const steady_clock::time_point deadline_ = steady_clock::now() + query_.patience;
  const Needle needle_{query_.text};
  std::vector<Terms> clauses_;  // A row must have a term of each.
  Records bodies_;
  Matches matches_;
};

}  // namespace

Matches search(View& view, const Query& query) { return Search(view, query).run(); }

}  // namespace segue::history
