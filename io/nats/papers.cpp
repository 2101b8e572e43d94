#include "io/nats/papers.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include <segue/nats.hpp>
#include <segue/text.hpp>

#include "io/formats/percent.hpp"
#include "kernel/message/envelopes.hpp"

namespace segue::nats {
namespace {

/// What means something only to the engine that has the message now. Hops must add up.
bool stays_behind(std::string_view name) noexcept {
  return (name.starts_with("route:") && name != BuiltInKeys::hops) || name.starts_with("nats:");
}

void add_property(std::string& papers, std::string_view name, std::string_view value) {
  io::percent::encode(papers += ' ', name);
  io::percent::encode(papers += '=', value);
}

std::string_view next_word(std::string_view& text) noexcept {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

std::uint32_t next_number(std::string_view& text) {
  const std::string_view word = next_word(text);
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end())
    throw std::runtime_error("does not begin with two numbers");
  return number;
}

}  // namespace

PaperWriter::PaperWriter(std::string_view point)
    : point_mark_(text::join("-", std::hex, hash_of(point))) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  add_property(link_, link_host, host.data());
  add_property(link_, link_point, point);
  add_property(link_, link_message, "");
}

const std::string& PaperWriter::papers_of(const Message& message, LoopGuard::Sends sends) {
  using std::chrono::milliseconds;
  const auto age = std::clamp(floor<milliseconds>(sends.age), milliseconds(0),
                              milliseconds(std::chrono::days(1)));
  papers_.assign(std::to_string(sends.count))
      .append(" ")
      .append(std::to_string(sends.count > 0 ? age.count() : 0));
  papers_.append(link_).append(std::to_string(message.id()));
  for (const properties::Entry& entry : properties::Entries(envelope_of(message).properties)) {
    const std::string_view name = entry.key.name();
    if (!stays_behind(name) && !name.starts_with("link:"))
      add_property(papers_, name, entry.value());
  }
  return papers_;
}

// Two engines can give out one id, but not at one nanosecond. With continued routing a message
// keeps both, and may come to another output or to this one again.
const std::string& PaperWriter::id_of(const Message& message) {
  id_.assign(std::to_string(message.id()))
      .append("-")
      .append(std::to_string(envelope_of(message).arrival_ns));
  if (const auto hops = message.get(BuiltInKeys::key(BuiltInKeys::hops)))
    io::percent::encode(id_ += '-', *hops);
  return id_.append(point_mark_);
}

Papers PaperReader::read(std::string_view header) {
  Papers papers;
  papers.sends.count = std::min<std::uint32_t>(next_number(header), LoopGuard::greatest_limit);
  papers.sends.age = std::chrono::milliseconds(next_number(header));
  papers.properties.reserve(static_cast<std::size_t>(std::ranges::count(header, ' ')) + 3);
  while (!header.empty()) {
    const std::string_view word = next_word(header);
    const std::size_t sign = word.find('=');
    if (sign == std::string_view::npos) throw std::runtime_error("has a property without a value");
    const std::string name = io::percent::decode(word.substr(0, sign));
    if (stays_behind(name)) continue;
    auto known = keys_.find(name);
    if (known == keys_.end()) {
      if (name.size() > longest_name)
        throw std::runtime_error("has a property whose name is longer than 1 KiB");
      if (keys_.size() == most_names)
        throw std::runtime_error("has a new property, after 10,000 different names");
      known = keys_.emplace(name, Key(name)).first;
    }
    papers.properties.emplace_back(known->second, io::percent::decode(word.substr(sign + 1)));
  }
  return papers;
}

}  // namespace segue::nats
