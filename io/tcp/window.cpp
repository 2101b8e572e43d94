#include "io/tcp/window.hpp"

#include <algorithm>
#include <utility>

#include <segue/text.hpp>

namespace segue::tcp {

using hl7::AckCode;

namespace {

constexpr std::size_t lookahead = 4;

std::size_t hash_of(std::string_view control_id) noexcept {
  return std::hash<std::string_view>()(text::trim(control_id)) | 1U;
}

bool is_accept(AckCode code) noexcept {
  return code == AckCode::ca || code == AckCode::ce || code == AckCode::cr;
}

}  // namespace

bool Window::on_written(std::uint64_t position) {
  const std::size_t before = live_count();
  if (options_.ack == Ack::none) {
    while (!entries_.empty() && entries_.front().end <= position) finish(entries_.pop().message);
  } else if (options_.ack == Ack::hl7_strict) {
    for (std::size_t index = 0; index < entries_.size() && entries_[index].end <= position;
         ++index) {
      if (Entry& entry = entries_[index];
          entry.awaits.answer == Awaits::Answer::none && entry.message) {
        finish(remove(entry));
      }
    }
  }
  close_gaps();
  return live_count() < before;
}

Window::Effect Window::on_reply(const hl7::Reply& reply, std::string_view whole_reply) {
  if (std::size_t* owed =
          owed_.empty() || is_accept(reply.code) ? nullptr : find_owed(reply.control_id)) {
    *owed = 0;
    return is_positive(reply.code) ? Effect::noted : Effect::stray;
  }
  if (entries_.size() > lookahead) {  // In a wide window, what was sent has left the cache.
    detail::prefetch(MessageAccess::peek(entries_[lookahead].message));
    detail::prefetch(entries_[lookahead].control_id.begin());
  }
  Entry* entry = find(reply);
  if (entry == nullptr) return Effect::stray;
  if (reply.code == AckCode::ca && entry->awaits.answer == Awaits::Answer::application) {
    return Effect::noted;
  }
  if (reply.code == AckCode::ca && entry->awaits.may_be_answered_twice) {
    if (owed_.size() == most_owed) owed_.pop();
    owed_.push(hash_of(entry->control_id));
  }

  std::size_t oldest = 0;
  while (!entries_[oldest].is_unanswered()) ++oldest;
  const Effect effect = entry == &entries_[oldest] ? Effect::settled_oldest : Effect::settled;
  --unanswered_;
  is_positive(reply.code) ? finish(remove(*entry)) : refuse(*entry, reply.code, whole_reply);
  close_gaps();
  return effect;
}

std::size_t* Window::find_owed(std::string_view control_id) noexcept {
  while (!owed_.empty() && owed_.front() == 0) owed_.pop();
  const std::size_t hash = hash_of(control_id);
  for (std::size_t index = 0; index < owed_.size(); ++index) {
    if (owed_[index] == hash) return &owed_[index];
  }
  return nullptr;
}

Window::Entry* Window::find(const hl7::Reply& reply) noexcept {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    if (entry.is_unanswered() && (entry.control_id == reply.control_id ||
                                  text::trim(entry.control_id) == text::trim(reply.control_id))) {
      return &entry;
    }
  }
  return nullptr;
}

inline void Window::finish(const Message& message) { output_.delivered(message); }

void Window::refuse(Entry& entry, AckCode code, std::string_view whole_reply) {
  const MessageId id = entry.message.id();
  std::string cause = text::join("the receiver answered ", to_string(code), " to control id ",
                                 text::quote(entry.control_id));
  if (std::ranges::contains(options_.retry_on, code)) {
    const std::int64_t times = ++refusals_[id];
    const auto delay = backoff(options_.send_retry, times);
    if (times > 1) cause += text::join(" (", times, " refusals)");
    if (delay || options_.on_exhausted == Exhausted::stop) {
      entry.refused = true;
      ++refused_;
      if (!setback_ || !delay) setback_ = {delay, text::join("message ", id, ": ", cause)};
      return;
    }
  }
  output_.reject(
      {.message = remove(entry), .cause = std::move(cause), .reply = std::string(whole_reply)});
}

Message Window::remove(Entry& entry) {
  if (!refusals_.empty()) [[unlikely]] {
    refusals_.erase(entry.message.id());
  }
  ++gaps_;
  return std::move(entry.message);
}

void Window::close_gaps() noexcept {
  for (; gaps_ > 0 && !entries_.front().message; --gaps_) entries_.pop();
}

std::optional<Setback> Window::put_back() {
  Batch messages;
  while (!entries_.empty()) {
    if (Entry entry = entries_.pop(); entry.message) messages.push(std::move(entry.message));
  }
  output_.put_back(std::move(messages));
  unanswered_ = refused_ = gaps_ = 0;
  return std::exchange(setback_, std::nullopt);
}

}  // namespace segue::tcp
