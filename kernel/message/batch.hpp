#pragma once

#include <cstddef>
#include <utility>

#include "kernel/message/envelopes.hpp"

namespace segue {

/// Messages in order, linked through their envelopes. It never allocates, and it knows its totals,
/// so a whole batch is queued, counted or handed on in constant time.
class Batch {
 public:
  Batch() = default;
  explicit Batch(Message&& message) noexcept { push(std::move(message)); }
  Batch(Batch&& other) noexcept
      : head_(other.head_),
        tail_(other.tail_),
        size_(std::exchange(other.size_, 0)),
        bytes_(std::exchange(other.bytes_, 0)) {}
  Batch& operator=(Batch&&) = delete;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() {
    if (!empty()) [[unlikely]] {
      release_all(head_, size_);
    }
  }

  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Of the bodies, which therefore must not change while in here.
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

  [[nodiscard]] const Envelope& front() const noexcept { return *head_; }
  [[nodiscard]] const Envelope& back() const noexcept { return *tail_; }

  void push(Message&& message) noexcept {
    Envelope* envelope = MessageAccess::take(message);
    link(envelope, envelope, 1, envelope->size);
  }

  void append(Batch&& later) noexcept {
    if (later.empty()) return;
    link(later.head_, later.tail_, std::exchange(later.size_, 0), std::exchange(later.bytes_, 0));
  }

  void prepend(Batch&& earlier) noexcept {
    earlier.append(std::move(*this));
    append(std::move(earlier));
  }

  Message pop() noexcept {
    --size_;
    bytes_ -= head_->size;
    return MessageAccess::adopt(std::exchange(head_, head_->next));
  }

  /// For messages that have waited long enough to leave the cache: fetches the body of the first
  /// and the envelope of the second. To be called after each `pop`.
  void prefetch() const noexcept {
    if (empty()) return;
    prefetch_body(*head_);
    if (size_ > 1) detail::prefetch(head_->next);
  }

  Batch take_all() noexcept {
    Batch all;
    all.head_ = head_;
    all.tail_ = tail_;
    all.size_ = std::exchange(size_, 0);
    all.bytes_ = std::exchange(bytes_, 0);
    return all;
  }

  /// Removes the first `count`, or all if there are no more than that.
  Batch take(std::size_t count) noexcept {
    if (size_ <= count) return take_all();
    return take_while([&count](const Envelope& /*next*/) { return count-- > 0; });
  }

  /// Removes messages from the front for as long as `belongs` says so.
  template <class Belongs>
  Batch take_while(Belongs belongs) {
    Batch taken;
    Envelope* next = head_;
    for (; taken.size_ < size_ && belongs(*next); next = next->next) {
      taken.tail_ = next;
      taken.bytes_ += next->size;
      ++taken.size_;
    }
    taken.head_ = std::exchange(head_, next);
    size_ -= taken.size_;
    bytes_ -= taken.bytes_;
    return taken;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    Envelope* envelope = head_;
    for (std::size_t left = size_; left > 0; --left) {
      visit(*std::exchange(envelope, envelope->next));
    }
  }

 private:
  void link(Envelope* first, Envelope* last, std::size_t size, std::size_t bytes) noexcept {
    if (empty()) {
      head_ = first;
    } else {
      tail_->next = first;
    }
    tail_ = last;
    size_ += size;
    bytes_ += bytes;
  }

  // Takes no `this`, so that a local batch can live in registers.
  [[gnu::noinline]] static void release_all(Envelope* first, std::size_t count) noexcept {
    for (; count > 0; --count) detail::release(std::exchange(first, first->next));
  }

  Envelope* head_ = nullptr;  // Both are meaningless while empty, as is the last link.
  Envelope* tail_ = nullptr;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace segue
