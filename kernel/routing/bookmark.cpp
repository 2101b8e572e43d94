#include "kernel/routing/bookmark.hpp"

#include <array>
#include <charconv>
#include <string>

#include "kernel/runtime/worker.hpp"

namespace segue {
namespace {

std::uint64_t take_number(std::string_view& text) noexcept {
  std::uint64_t number = 0;
  text = {std::from_chars(text.begin(), text.end(), number).ptr, text.end()};
  return number;
}

}  // namespace

// As the message's id, any lead with its generation, the place, and the name. With the id in it, a
// bookmark that a filter or sender has copied from elsewhere does nothing.
Bookmark Bookmark::of(const Envelope& envelope) noexcept {
  const properties::Entry* entry = properties::find(envelope.properties, key);
  std::string_view text = entry != nullptr ? entry->value() : "";
  if (take_number(text) != envelope.id || text.empty()) return {};
  Bookmark bookmark;
  if (std::string_view("grs").contains(text[0])) {
    bookmark.lead = static_cast<Lead>(text[0]);
    text.remove_prefix(1);
    bookmark.generation = take_number(text);
  }
  if (text.empty()) return {};
  bookmark.place = static_cast<Place>(text[0]);
  bookmark.name = text.substr(1);
  return bookmark;
}

void Bookmark::put_in(Message& message, Worker& worker) const {
  thread_local std::string text;  // It keeps its memory.
  const auto append = [](std::uint64_t number) {
    std::array<char, 20> digits{};
    text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  };
  text.clear();
  append(message.id());
  if (lead != Lead::arrival) {
    text += static_cast<char>(lead);
    append(generation);
  }
  (text += static_cast<char>(place)) += name;
  properties::set(envelope_of(message).properties, key, text, worker.pool());
  worker.ledger().charge(envelope_of(message));
}

void Bookmark::remove_from(Message& message, Worker& worker) {
  properties::erase(envelope_of(message).properties, key, worker.pool());
  worker.ledger().charge(envelope_of(message));
}

}  // namespace segue
