#include "tests/simulation/model.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <segue/text.hpp>

namespace segue::simulation {
namespace {

constexpr std::string_view head = "MSH|^~\\&|||||||ADT^A01|";
constexpr std::string_view tail = "|P|2.5\rZZZ|";
constexpr std::array exits{Exit::archive, Exit::lab, Exit::ehr};
constexpr std::array exit_names{"Archive", "Lab", "EHR"};

std::string compose_with(Serial serial, std::string_view rest) {
  std::string body(head);
  for (const std::size_t number : {serial.stream, serial.number, serial.part}) {
    body += std::to_string(number) + '.';
  }
  return body.append(tail).append(rest);
}

std::string_view rest_of(std::string_view body) {
  return body.substr(body.find(tail) + tail.size());
}

}  // namespace

Serial Serial::of(std::string_view body) {
  Serial serial;
  const char* next = body.begin() + head.size();
  for (std::size_t* number : {&serial.stream, &serial.number, &serial.part}) {
    next = std::from_chars(next, body.end(), *number).ptr + 1;
  }
  return serial;
}

Fate fate_of(std::string_view body) { return static_cast<Fate>(rest_of(body).at(0)); }
std::string rewritten(std::string_view body) { return std::string(body) + "NTE|rewritten\r"; }

std::string part_of(std::string_view body, std::size_t part) {
  Serial serial = Serial::of(body);
  serial.part = part;
  return compose_with(serial, rest_of(body));
}

std::size_t Model::open_stream() {
  streams_.emplace_back();
  return streams_.size() - 1;
}

std::string Model::compose(std::size_t stream) {
  using enum Fate;
  const Fate fate =
      dice_.percent(60) ? pass : dice_.pick({rewrite, rewrite, split, split, drop, fail, hold});
  std::string rest(1, static_cast<char>(fate));
  const std::size_t size = dice_.one_in(40) ? dice_.below(20'000) : dice_.below(600);
  rest.append(size, static_cast<char>('a' + dice_.below(26))).append("\r");
  return streams_[stream].emplace_back(compose_with({stream, streams_[stream].size()}, rest)).body;
}

std::vector<Serial> Model::expected(Exit exit, Serial serial) {
  const Fate fate = fate_of(sent(serial).body);
  const auto [stream, number, part] = serial;
  if (fate == Fate::drop) return {};
  if (fate == Fate::split && exit == Exit::ehr) return {{stream, number, 1}, {stream, number, 2}};
  return {{stream, number, 0}};
}

void Model::delivered(Exit exit, std::string_view body, MessageId id) {
  const Serial serial = Serial::of(body);
  ++deliveries_;
  fingerprint_ = (fingerprint_ * 1'000'003) + (serial.stream << 20U) + serial.number + id;
  Sent& original = sent(serial);
  original.is_owed = true;
  const Fate fate = fate_of(original.body);
  if (!std::ranges::contains(expected(exit, serial), serial) ||
      body != (fate == Fate::rewrite ? rewritten(original.body)
                                     : part_of(original.body, serial.part))) {
    complain(exit, serial, "is not what was sent");
  }

  Log& own = log(exit);
  const auto [place, is_new] = own.deliveries.try_emplace(serial, Delivery{.id = id});
  Delivery& delivery = place->second;
  if (delivery.id != id) complain(exit, serial, "came again with another id");
  if (delivery.is_recorded) complain(exit, serial, "came again after its delivery was recorded");
  if (std::exchange(delivery.excuses, own.excuses) == own.excuses && !is_new) {
    complain(exit, serial, "came again for no reason");
  }
  if (!leaves_order(fate)) check_order(exit, serial, is_new);
}

void Model::check_order(Exit exit, Serial serial, bool is_new) {
  Log& own = log(exit);
  const auto [last, is_first] = own.last.try_emplace(serial.stream, serial);
  if (!is_first && std::exchange(last->second, serial) >= serial) {
    complain(exit, serial, "is out of order");
  }
  if (!is_new) return;

  // A crash can only cut a stream short, so all that was sent before it must have come.
  Serial& last_new = own.last_new.try_emplace(serial.stream, Serial{serial.stream}).first->second;
  for (Serial earlier = last_new; earlier.number <= serial.number; ++earlier.number) {
    if (leaves_order(fate_of(sent(earlier).body))) continue;
    for (const Serial due : expected(exit, earlier)) {
      if (due < serial && !own.deliveries.contains(due)) {
        complain(exit, due, "was lost or overtaken");
      }
    }
  }
  last_new = serial;
}

void Model::flushed() {
  for (const auto& [exit, serial] : std::exchange(confirmed_, {})) {
    log(exit).deliveries.at(serial).is_recorded = true;
  }
}

void Model::excuse(Exit exit) {
  ++log(exit).excuses;
  log(exit).last.clear();
}

void Model::crashed() {
  confirmed_.clear();
  for (const Exit exit : exits) excuse(exit);
}

void Model::check_complete() {
  for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
    for (Serial serial{stream}; serial.number < streams_[stream].size(); ++serial.number) {
      if (!sent(serial).is_owed) continue;
      for (const Exit exit : exits) {
        for (const Serial due : expected(exit, serial)) {
          if (!log(exit).deliveries.contains(due)) complain(exit, due, "was lost");
        }
      }
    }
  }
}

void Model::complain(Exit exit, Serial serial, std::string_view what) {
  require(false, text::join("at ", exit_names.at(static_cast<std::size_t>(exit)), ", message ",
                            serial.stream, ".", serial.number, ".", serial.part, " ", what));
}

void Model::require(bool holds, const std::string& otherwise) {
  if (!holds && !violation_) violation_ = otherwise;
}

}  // namespace segue::simulation
