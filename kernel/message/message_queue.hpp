#pragma once

#include <cstddef>

#include <segue/perf/counter.hpp>

#include "kernel/message/envelopes.hpp"

namespace segue {

/// One thread's queue, linked through the envelopes, so that it never allocates. Any thread may
/// read its size.
class MessageQueue {
 public:
  MessageQueue() = default;
  MessageQueue(const MessageQueue&) = delete;
  MessageQueue& operator=(const MessageQueue&) = delete;
  ~MessageQueue() {
    while (!empty()) pop();
  }

  [[nodiscard]] bool empty() const noexcept { return head_ == nullptr; }
  [[nodiscard]] std::size_t size() const noexcept { return size_.value(); }

  void push(Message&& message) noexcept {
    Envelope* envelope = MessageAccess::take(message);
    envelope->next = nullptr;
    (empty() ? head_ : tail_->next) = envelope;
    tail_ = envelope;
    size_.add();
  }

  void push_front(Message&& message) noexcept {
    Envelope* envelope = MessageAccess::take(message);
    if (empty()) tail_ = envelope;
    envelope->next = std::exchange(head_, envelope);
    size_.add();
  }

  Message pop() noexcept {
    size_.subtract();
    return MessageAccess::adopt(std::exchange(head_, head_->next));
  }

 private:
  Envelope* head_ = nullptr;
  Envelope* tail_ = nullptr;  // Meaningless while empty.
  perf::Counter size_;
};

}  // namespace segue
