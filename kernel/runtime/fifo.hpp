#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace segue {

/// A queue for one thread. Unlike `std::deque`, it stops allocating once it has reached its size.
template <class T>
class Fifo {
 public:
  [[nodiscard]] bool empty() const noexcept { return head_ == tail_; }
  [[nodiscard]] std::size_t size() const noexcept { return tail_ - head_; }

  T& operator[](std::size_t index) noexcept { return slots_[(head_ + index) & (capacity_ - 1)]; }
  T& front() noexcept { return (*this)[0]; }
  T& back() noexcept { return (*this)[size() - 1]; }

  void push(T item) {
    if (size() == capacity_) [[unlikely]] {
      grow();
    }
    slots_[tail_++ & (capacity_ - 1)] = std::move(item);
  }

  T pop() noexcept { return std::move(slots_[head_++ & (capacity_ - 1)]); }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(std::max<std::size_t>(2 * capacity_, 8));
    for (std::size_t index = 0; index < size(); ++index) larger[index] = std::move((*this)[index]);
    slots_ = std::move(larger);
    capacity_ = slots_.size();
    tail_ -= std::exchange(head_, 0);
  }

  std::size_t head_ = 0;
  std::size_t tail_ = 0;
  std::size_t capacity_ = 0;  // A power of two.
  std::vector<T> slots_;
};

}  // namespace segue
