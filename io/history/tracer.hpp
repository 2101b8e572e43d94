#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/history/records.hpp"
#include "io/history/tables.hpp"
#include "io/journal/catalog.hpp"

namespace segue::history {

/// Turns the journal's records into rows. It has in memory only those that have moved since it last
/// stored any.
class Tracer {
 public:
  Tracer(Tables& tables, journal::Folder& folder) noexcept : tables_(tables), folder_(folder) {}

  void follow(std::span<const journal::RawRecord> batch);
  [[nodiscard]] std::size_t unstored() const noexcept { return rows_.size(); }
  void store(Progress& progress);

 private:
  /// What a label stands for.
  struct Site {
    static Site of(const std::string& name);

    std::string name{};
    Event entering = Event::queued;
    Term locker = 0;
    Term component = 0;
    bool is_under_way = false;
  };

  void follow(const journal::RawRecord& record);
  void define(Label label, const std::string& name);
  const Site& site(Label label);

  void on_version(const journal::RawRecord& record);
  void on_passed(const journal::RawRecord& record);
  void on_finished(const journal::Step& step);
  void on_entry(const journal::RawRecord& record);

  Row* find(MessageId id);
  Row& find_or_begin(MessageId id);
  Row& begin(Row row);
  void mark(Row& row, const journal::Step& step, Event event);
  void mark(Row& row, const journal::Step& step, Event event, Mark before);
  void place(Row& row, Label where);
  void take_content(Row& row, const journal::RawRecord& record, const journal::Place& body);

  Tables& tables_;
  journal::Folder& folder_;
  std::unordered_map<Label, Site> sites_;
  std::vector<std::pair<Label, std::string>> new_names_;
  std::deque<Row> rows_;
  std::unordered_map<MessageId, Row*> latest_;
  const journal::RawRecord* last_body_ = nullptr;
  MessageId last_derived_ = 0;
};

}  // namespace segue::history
