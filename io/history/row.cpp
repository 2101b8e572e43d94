#include "io/history/row.hpp"

namespace segue::history {
namespace {

template <journal::Plain Item>
void put_list(std::string& out, const std::vector<Item>& items) {
  journal::put_text(out,
                    {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)});
}

template <journal::Plain Item>
std::vector<Item> take_list(journal::Fields& fields) {
  std::vector<Item> items;
  journal::Fields packed(fields.take_text());
  items.reserve(packed.rest().size() / sizeof(Item));
  while (!packed.rest().empty()) items.push_back(packed.take<Item>());
  return items;
}

}  // namespace

void Row::pack(std::string& out) const {
  out.clear();
  for (const std::uint64_t word : {id, parent, batch, ordinal, locker}) journal::put(out, word);
  journal::put(out, state);
  put_list(out, marks);
  for (const Terms* terms : {&of_properties, &of_body, &of_past}) put_list(out, *terms);
}

Row Row::unpack(RowNumber number, std::string_view packed) {
  journal::Fields fields(packed);
  Row row{number};
  for (std::uint64_t* word : {&row.id, &row.parent, &row.batch, &row.ordinal, &row.locker}) {
    *word = fields.take<std::uint64_t>();
  }
  row.state = fields.take<Event>();
  row.marks = take_list<Mark>(fields);
  for (Terms* terms : {&row.of_properties, &row.of_body, &row.of_past}) {
    *terms = take_list<Term>(fields);
  }
  journal::require_possible(!row.marks.empty() && row.state <= Event::left);
  return row;
}

}  // namespace segue::history
