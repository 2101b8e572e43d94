#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include <concurrentqueue.h>

namespace segue {

/// moodycamel's queue, always used with tokens. Items keep their order only within one `Sender`.
template <class T>
class MpmcQueue {
 public:
  /// Serves one thread at a time.
  class Sender {
   public:
    explicit Sender(MpmcQueue& queue) : queue_(queue), token_(queue.items_) {}

    void push(T item) {
      auto boxed = std::make_unique<T>(std::move(item));
      queue_.size_.fetch_add(1, std::memory_order_release);  // Pairs with the acquire in take().
      if (!queue_.items_.enqueue(token_, std::move(boxed))) throw std::bad_alloc();
    }

   private:
    MpmcQueue& queue_;
    moodycamel::ProducerToken token_;
  };

  /// Counts an item from just before it can be taken. An idle poll costs this one load.
  [[nodiscard]] const std::atomic<std::size_t>& size() const noexcept { return size_; }

  /// Fills `items` from the front and returns how many.
  std::size_t take(std::span<std::unique_ptr<T>> items) {
    const std::size_t taken = items_.try_dequeue_bulk(items.begin(), items.size());
    // The queue orders its items with bare fences, which ThreadSanitizer does not follow. This
    // pair makes what the items point to visible in a way that it does.
    size_.fetch_sub(taken, std::memory_order_acquire);
    return taken;
  }

 private:
  std::atomic<std::size_t> size_{0};
  moodycamel::ConcurrentQueue<std::unique_ptr<T>> items_{0};
};

}  // namespace segue
