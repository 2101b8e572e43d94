#include "tools/watch/screen.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include <segue/text.hpp>

#include "tools/figures.hpp"

namespace segue::watch {
namespace {

using figures::Row;
using Look = Line::Look;

constexpr std::size_t rows_for_notes = 20;

std::string amount(const Json& value) { return value.is_null() ? "-" : figures::amount(value); }
std::string time(const Json& ns) { return ns.is_null() ? "-" : figures::time(ns); }

/// Rows, some of which are marked.
class Table {
 public:
  Table(Row heading, std::size_t left) : left_(left) { add(std::move(heading), Look::heading); }

  void add(Row row, Look look) {
    row[0].insert(0, look == Look::marked ? "> " : "  ");
    rows_.push_back(std::move(row));
    looks_.push_back(look);
  }

  [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }

  void add_to(std::vector<Line>& lines, Size size) && {
    const std::size_t left_out =
        rows_.size() > size.rows ? rows_.size() - std::max<std::size_t>(size.rows, 3) + 1 : 0;
    rows_.resize(rows_.size() - left_out);
    for (Row& row : rows_) row[0] = figures::clip(row[0], size.columns * 2 / 5);
    std::vector<std::string> text = figures::tabulate(rows_, left_);
    while (figures::width(text[0]) > size.columns && rows_[0].size() > 2) {
      const std::size_t columns = rows_[0].size() - 1;
      for (Row& row : rows_) row.resize(columns);
      text = figures::tabulate(rows_, left_);
    }
    lines.emplace_back();
    for (std::size_t row = 0; row < text.size(); ++row) lines.push_back({text[row], looks_[row]});
    if (left_out > 0) lines.push_back({text::join("  and ", left_out, " more"), Look::faint});
  }

 private:
  std::size_t left_;
  std::vector<Row> rows_;
  std::vector<Look> looks_;
};

Look marked_if(bool is_marked) { return is_marked ? Look::marked : Look::plain; }

std::string summary_of(const Json& engine) {
  std::string line = text::join("Errors ", engine["errors"], ", held ", engine["held"], ". ");
  if (!engine.contains("journal")) return line + "No journal.";
  const Json& journal = engine["journal"];
  line += text::join("Journal ", text::size(journal["bytes"]), ", busy ",
                     figures::percent(journal["busy_share"]), ", ", amount(journal["flushes"]),
                     " flushes/s");
  if (journal["p50_ns"].is_null()) return line + ".";
  return text::join(line, ", p50 ", time(journal["p50_ns"]), ", p99 ", time(journal["p99_ns"]),
                    ".");
}

Table workers_of(const Json& interval, const Bottleneck& bottleneck) {
  struct Counter {
    const char* name;
    const char* title;
    const char* field;
  };
  std::vector<Counter> counters{{"cpu_ns", "CPU/MSG", "per_message"},
                                {"cycles", "CYCLES/MSG", "per_message"},
                                {"instructions", "INSTR/MSG", "per_message"},
                                {"cache_misses", "MISSES/MSG", "per_message"},
                                {"branch_misses", "MISPREDICTS/MSG", "per_message"},
                                {"context_switches", "SWITCHES/S", "rate"},
                                {"page_faults", "FAULTS/S", "rate"},
                                {"migrations", "MIGRATIONS/S", "rate"}};
  std::erase_if(counters, [&](const Counter& counter) {
    return interval["workers"][0]["cpu_counters"][counter.name].contains("unavailable");
  });
  Row heading{"WORKER", "CPU", "BUSY", "MSG/S", "BATCH", "CROSS/S", "SLEEPS/S", "SYSCALLS/S"};
  for (const Counter& counter : counters) heading.emplace_back(counter.title);
  Table table(std::move(heading), 1);
  for (const Json& worker : interval["workers"]) {
    Row row{worker["worker"].dump(), amount(worker["cpu"]), figures::percent(worker["busy_share"])};
    for (const char* key : {"messages", "batch_size", "crossings", "sleeps", "system_calls"}) {
      row.push_back(amount(worker[key]));
    }
    for (const auto& [name, title, field] : counters) {
      const Json value = worker["cpu_counters"][name].value(field, Json());
      row.push_back(std::string_view(name) == "cpu_ns" ? time(value) : amount(value));
    }
    table.add(std::move(row), marked_if(bottleneck.worker == worker["worker"].get<std::size_t>()));
  }
  return table;
}

/// The bottleneck, then those in trouble, and then the busiest. Small rates and queues would make
/// rows jump about, so only their order of magnitude counts.
std::vector<const Json*> by_interest(const Json& components, const Bottleneck& bottleneck) {
  using Key = std::tuple<bool, bool, int, int, std::size_t, const Json*>;
  const auto magnitude = [](const Json& number) {
    return std::ilogb(number.get<double>() + 1) / 3;
  };
  std::vector<Key> keys;
  for (const Json& each : components) {
    keys.emplace_back(each["name"] != bottleneck.component, each["state"] == "running",
                      -(magnitude(each["queued"]) / 3), -magnitude(each["messages"]), keys.size(),
                      &each);
  }
  std::ranges::sort(keys);
  std::vector<const Json*> sorted;
  std::ranges::transform(keys, std::back_inserter(sorted),
                         [](const Key& key) { return std::get<const Json*>(key); });
  return sorted;
}

Row basics_of(const Json& component) {
  const std::string name = component["name"];
  return {text::printable(name.starts_with("#Main/") ? name.substr(6) : name),
          component["state"],
          component["worker"].dump(),
          amount(component["messages"]),
          amount(component["queued"]),
          time(component["oldest_ns"])};
}

Table routes_of(const Json& interval, const Bottleneck& bottleneck) {
  Table table({"ROUTE", "STATE", "ON", "MSG/S", "QUEUED", "OLDEST", "EACH", "SHARE", "BATCH",
               "CROSS/S", "FAILED/S"},
              2);
  for (const Json* route : by_interest(interval["routes"], bottleneck)) {
    const bool is_named = (*route)["name"] == bottleneck.component;
    Row row = basics_of(*route);
    row.resize(row.size() + 2);
    for (const char* key : {"batch_size", "crossed", "failed"}) {
      row.push_back(amount((*route)[key]));
    }
    table.add(std::move(row), marked_if(is_named && bottleneck.filter.empty()));
    for (const Json& filter : (*route)["filters"]) {
      table.add({"  filter " + text::printable(filter["name"].get<std::string>()), "", "",
                 amount(filter["calls"]), "", "", time(filter["mean_ns"]),
                 figures::percent(filter["share"])},
                marked_if(is_named && filter["name"] == bottleneck.filter));
    }
  }
  return table;
}

Table points_of(const Json& interval, const Bottleneck& bottleneck) {
  Table table({"POINT", "STATE", "ON", "MSG/S", "QUEUED", "OLDEST", "P50", "P99", "CONNS",
               "BYTES/S", "WAITS/S", "CROSS/S", "FAILED/S"},
              2);
  for (const Json* each : by_interest(interval["points"], bottleneck)) {
    const Json& point = *each;
    Row row = basics_of(point);
    row.insert(row.end(),
               {time(point["p50_ns"]), time(point["p99_ns"]), amount(point["connections"]),
                amount(point["bytes"]),
                amount(point["throttle_waits"].get<double>() + point["budget_waits"].get<double>()),
                amount(point["crossed"]), amount(point["failed"])});
    table.add(std::move(row), marked_if(point["name"] == bottleneck.component));
  }
  return table;
}

void add_wrapped(std::vector<Line>& lines, const std::string& words, Look look, Size size) {
  for (std::string& line : figures::wrap(text::printable(words), size.columns)) {
    lines.push_back({std::move(line), look});
  }
}

}  // namespace

std::vector<Line> lay_out(const Bottleneck& bottleneck, Size size) {
  std::vector<Line> lines;
  add_wrapped(lines, "Bottleneck: " + bottleneck.finding + ".",
              marked_if(bottleneck.kind != "none"), size);
  add_wrapped(lines, bottleneck.advice, Look::plain, size);
  return lines;
}

std::vector<Line> lay_out(const Json& interval, const Bottleneck& bottleneck, Size size) {
  std::vector<Line> lines;
  add_wrapped(lines, summary_of(interval["engine"]), Look::plain, size);
  std::ranges::move(lay_out(bottleneck, size), std::back_inserter(lines));
  std::vector<Line> notes(1);
  for (const std::string& note : unavailable_counters(interval)) {
    if (size.rows >= rows_for_notes) add_wrapped(notes, note, Look::faint, size);
  }
  std::array tables{workers_of(interval, bottleneck), routes_of(interval, bottleneck),
                    points_of(interval, bottleneck)};

  // The tables share the rows evenly, and what one does not need goes to the others.
  std::size_t room = size.rows - std::min(size.rows, lines.size() + notes.size() + tables.size());
  std::array<std::size_t, tables.size()> shares{};
  for (bool has_given = true; has_given;) {
    has_given = false;
    for (std::size_t table = 0; table < tables.size() && room > 0; ++table) {
      if (shares.at(table) == tables.at(table).size()) continue;
      ++shares.at(table);
      --room;
      has_given = true;
    }
  }
  for (std::size_t table = 0; table < tables.size(); ++table) {
    std::move(tables.at(table)).add_to(lines, {size.columns, shares.at(table)});
  }
  if (notes.size() > 1) lines.insert(lines.end(), notes.begin(), notes.end());
  lines.resize(std::min(lines.size(), size.rows));
  for (Line& line : lines) line.text = figures::clip(line.text, size.columns);
  return lines;
}

std::vector<std::string> unavailable_counters(const Json& interval) {
  std::map<std::string, std::string> names;  // By what is to be said of them.
  for (const auto& [name, count] : interval["workers"][0]["cpu_counters"].items()) {
    const std::string note = count.contains("unavailable")
                                 ? " are unavailable: " + count["unavailable"].get<std::string>()
                             : count.contains("note")
                                 ? " are counted " + count["note"].get<std::string>()
                                 : "";
    if (!note.empty()) names[note] += (names[note].empty() ? "" : ", ") + name;
  }
  std::vector<std::string> sentences;
  sentences.reserve(names.size());
  for (const auto& [note, list] : names) sentences.push_back(text::join(list, note, "."));
  return sentences;
}

}  // namespace segue::watch
