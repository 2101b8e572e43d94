#include "io/history/tracer.hpp"

#include <algorithm>
#include <array>

#include "kernel/store/store.hpp"
#include "kernel/store/stored_name.hpp"

namespace segue::history {
namespace {

/// A loop that is exempt from the guard has no end. Its first and last steps are kept.
constexpr std::size_t most_marks = 1000;

void sort_out(Terms& terms) {
  std::ranges::sort(terms);
  terms.erase(std::ranges::unique(terms).begin(), terms.end());
}

/// What a stay has been found by, it still is, unless it only came in with that.
void replace_terms(Row& row, Terms& present, Terms next) {
  sort_out(next);
  if (row.marks.size() > 1) {
    std::ranges::set_difference(present, next, std::back_inserter(row.of_past));
  }
  present = std::move(next);
}

/// A new row that has the content of another, and nothing else of it.
Row heir_of(const Row& row, MessageId id) {
  return {.id = id, .of_properties = row.of_properties, .of_body = row.of_body};
}

}  // namespace

void Tracer::follow(std::span<const journal::RawRecord> batch) {
  for (const journal::RawRecord& record : batch) follow(record);
  last_body_ = nullptr;
}

void Tracer::follow(const journal::RawRecord& record) {
  using journal::Kind;
  journal::Fields fields(record.payload);
  if (record.kind == Kind::body) {
    last_body_ = &record;
  } else if (record.kind >= Kind::admitted && record.kind <= Kind::changed) {
    on_version(record);
  } else if (record.kind == Kind::passed) {
    on_passed(record);
  } else if (record.kind == Kind::finished) {
    on_finished(fields.take<journal::Step>());
  } else if (record.kind == Kind::enqueued) {
    on_entry(record);
  } else if (record.kind == Kind::name) {
    const auto label = fields.take<Label>();
    define(label, std::string(fields.rest()));
  } else if (record.kind == Kind::checkpoint) {
    journal::Catalog catalog;
    catalog.replay(record);
    for (Label label = 1; label < catalog.next_label(); ++label) define(label, catalog.name(label));
  }
}

void Tracer::define(Label label, const std::string& name) {
  if (site(label).name == name) return;
  new_names_.emplace_back(label, name);
  sites_[label] = Site::of(name);
}

const Tracer::Site& Tracer::site(Label label) {
  if (const auto known = sites_.find(label); known != sites_.end()) return known->second;
  return sites_[label] = Site::of(tables_.name(label));
}

Tracer::Site Tracer::Site::of(const std::string& name) {
  if (name == Store::errors_name) return {name, Event::failed};
  if (name == Store::held_name) return {name, Event::held};
  if (name.empty()) return {};
  const auto [kind, component, within] = StoredName::parse(name);
  return {name, Event::queued, term::locker(names::locker_of(component)),
          term::component(kind, component), within == StoredName::under_way};
}

void Tracer::on_version(const journal::RawRecord& record) {
  journal::Fields fields(record.payload);
  const auto [step, parent_id, body] = fields.take<journal::Version>();
  if (record.kind == journal::Kind::admitted) {
    Row& row = begin({.id = step.id});
    mark(row, step, Event::admitted);
    return take_content(row, record, body);
  }
  if (record.kind == journal::Kind::changed) {
    Row& row = find_or_begin(step.id);
    mark(row, step, step.where == 0 ? Event::edited : Event::changed);
    return take_content(row, record, body);
  }
  const Row* parent = find(parent_id);
  Row& row = begin(parent != nullptr ? heir_of(*parent, step.id) : Row{.id = step.id});
  row.parent = parent_id;
  last_derived_ = step.id;
  const Mark before = parent != nullptr ? parent->marks.back() : Mark();
  mark(row, {step.id, step.time_ns, before.where}, Event::derived, before);
  if (before.body != body) take_content(row, record, body);  // A copy lists no properties.
}

void Tracer::on_passed(const journal::RawRecord& record) {
  journal::Fields fields(record.payload);
  const auto step = fields.take<journal::Step>();
  const Site& to = site(step.where);
  Row* row = &find_or_begin(step.id);
  const Mark before = row->marks.empty() ? Mark() : row->marks.back();
  if (to.locker != 0 && row->locker != 0 && to.locker != row->locker) {
    row->state = Event::left;
    Row next = heir_of(*row, step.id);
    next.parent = row->parent;
    next.ordinal = row->ordinal + 1;
    row = &begin(std::move(next));
  } else if (to.is_under_way && row->state == Event::queued &&
             site(before.where).component == to.component) {
    return;  // It only waits, where it was already.
  }
  // The error and hold queues are no place. Its entry will tell where it was.
  const bool is_aside = to.entering != Event::queued;
  mark(*row, {step.id, step.time_ns, is_aside ? before.where : step.where}, to.entering, before);
  if (!fields.rest().empty()) take_content(*row, record, before.body);
}

void Tracer::on_finished(const journal::Step& step) {
  constexpr std::array events{Event::delivered, Event::dropped, Event::split, Event::deleted,
                              Event::batched};
  Row& row = find_or_begin(step.id);
  mark(row, step, events.at(step.ending));
  if (row.state == Event::batched) row.batch = last_derived_;  // It is made just before.
}

// An entry outlasts the records of how its message got there, so it can be the first that is heard.
void Tracer::on_entry(const journal::RawRecord& record) {
  journal::Fields fields(record.payload);
  const auto entry = fields.take<journal::Entry>();
  fields.skip_properties();
  const std::optional<Reason> reason = fields.take_reason();
  const Label where = reason ? reason->component : entry.queue;
  Row& row = find_or_begin(entry.id);
  if (row.marks.empty()) mark(row, {entry.id, entry.time_ns, where}, site(entry.queue).entering);
  if (reason) place(row, row.marks.back().where = where);
  if (row.marks.back().body.segment == 0) take_content(row, record, entry.body);
  row.marks.back().properties = record.place;
  row.marks.back().body = entry.body;
}

Row* Tracer::find(MessageId id) {
  if (const auto known = latest_.find(id); known != latest_.end()) return known->second;
  std::vector<Row> stored = tables_.stays(id, 1);
  return stored.empty() ? nullptr : &begin(std::move(stored[0]));
}

Row& Tracer::find_or_begin(MessageId id) {
  Row* known = find(id);
  return known != nullptr ? *known : begin({.id = id});
}

Row& Tracer::begin(Row row) {
  Row& added = rows_.emplace_back(std::move(row));
  added.marks.reserve(4);
  latest_[added.id] = &added;
  return added;
}

void Tracer::mark(Row& row, const journal::Step& step, Event event) {
  mark(row, step, event, row.marks.empty() ? Mark() : row.marks.back());
}

void Tracer::mark(Row& row, const journal::Step& step, Event event, Mark before) {
  if (row.marks.size() == most_marks) row.marks.erase(row.marks.begin() + (most_marks / 2));
  row.marks.push_back({step.time_ns, before.properties, before.body,
                       step.where != 0 ? step.where : before.where, event});
  if (event >= Event::queued) row.state = event;
  place(row, row.marks.back().where);
}

void Tracer::place(Row& row, Label where) {
  const Site& there = site(where);
  if (there.locker == 0) return;
  if (row.locker == 0) row.locker = there.locker;
  row.of_past.push_back(there.component);
}

void Tracer::take_content(Row& row, const journal::RawRecord& record, const journal::Place& body) {
  Terms terms;
  std::string_view charset;
  listed_properties(record).take_properties([&](std::string_view name, std::string_view value) {
    if (name == BuiltInKeys::charset) charset = value;
    if (is_internal(name)) return;
    terms.push_back(term::property(name, value));
    terms.push_back(term::value(value));
  });
  replace_terms(row, row.of_properties, std::move(terms));

  Mark& last = row.marks.back();
  last.properties = record.place;
  const journal::Place before = std::exchange(last.body, body);
  if (before == body) return;
  Records records(folder_, journal::block_bytes);
  const bool is_at_hand = last_body_ != nullptr && last_body_->place == body;
  replace_terms(
      row, row.of_body,
      terms_of_body(is_at_hand ? last_body_->payload : records.body(body).value_or(""), charset));
}

void Tracer::store(Progress& progress) {
  std::vector<Row*> in_order;
  in_order.reserve(rows_.size());
  for (Row& row : rows_) {
    sort_out(row.of_past);
    in_order.push_back(&row);
  }
  std::ranges::stable_sort(in_order, {}, [](const Row* row) { return row->marks.back().time_ns; });
  tables_.store(in_order, new_names_, progress);
  rows_.clear();
  latest_.clear();
  new_names_.clear();
}

}  // namespace segue::history
