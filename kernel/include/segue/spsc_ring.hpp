#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>

#include <segue/detail/cpu.hpp>

namespace segue {

/// A bounded, wait-free queue from one thread to one other.
///
/// Each side works on private copies of both indices and touches the shared ones once a batch:
/// the producer stages items and then publishes them, the consumer pops items and then releases
/// their slots.
template <class T>
  requires std::is_trivially_copyable_v<T>
class SpscRing {
 public:
  /// The capacity is rounded up to a power of two.
  explicit SpscRing(std::size_t capacity)
      : mask_(std::bit_ceil(capacity) - 1),
        slots_(std::make_unique_for_overwrite<Slots>(mask_ + 1)) {}

  [[nodiscard]] std::size_t capacity() const noexcept { return mask_ + 1; }

  // The producer's side.

  [[nodiscard]] bool has_room() noexcept {
    if (staged_ != room_until_) [[likely]] {
      return true;
    }
    room_until_ = released_.load(std::memory_order_acquire) + capacity();  // Pairs with release().
    return staged_ != room_until_;
  }

  /// Requires `has_room()`.
  void stage(const T& item) noexcept { slots_[staged_++ & mask_] = item; }

  /// Pairs with the acquire in available().
  void publish() noexcept { published_.store(staged_, std::memory_order_release); }

  [[nodiscard]] bool try_push(const T& item) noexcept {
    if (!has_room()) return false;
    // The same as stage() and publish(), without reading the index again after the item is written.
    const std::size_t index = staged_++;
    if (index % line_slots == 0 && room_until_ - index > slots_ahead) {
      detail::prefetch_to_write(&slots_[(index + slots_ahead) & mask_]);
    }
    slots_[index & mask_] = item;
    published_.store(index + 1, std::memory_order_release);
    return true;
  }

  // The consumer's side.

  /// How many items can be popped. Looks for more only once those already seen are used up.
  [[nodiscard]] std::size_t available() noexcept {
    if (seen_published_ == popped_) {
      // The slot then crosses cores together with the index, not after it.
      detail::prefetch(&slots_[popped_ & mask_]);
      seen_published_ = published_.load(std::memory_order_acquire);  // Pairs with publish().
    }
    return seen_published_ - popped_;
  }

  /// How many items have ever been popped.
  [[nodiscard]] std::size_t popped() const noexcept { return popped_; }

  /// Requires `ahead < available()`.
  [[nodiscard]] const T& peek(std::size_t ahead = 0) const noexcept {
    return slots_[(popped_ + ahead) & mask_];
  }

  /// Requires `available() > 0`.
  T pop() noexcept { return slots_[popped_++ & mask_]; }

  /// Pairs with the acquire in has_room().
  void release() noexcept { released_.store(popped_, std::memory_order_release); }

  [[nodiscard]] std::optional<T> try_pop() noexcept {
    if (available() == 0) return std::nullopt;
    const T item = pop();
    release();
    return item;
  }

 private:
  using Slots =
      T[];  // NOLINT(*-avoid-c-arrays): left untouched, so that unused pages stay unmapped

  // The consumer last had the slots ahead, and stores wait in order for each line to come back.
  static constexpr std::size_t line_slots =
      std::max<std::size_t>(detail::cache_line / sizeof(T), 1);
  static constexpr std::size_t slots_ahead = 32 * line_slots;

  const std::size_t mask_;
  const std::unique_ptr<Slots> slots_;

  alignas(detail::thread_gap) std::size_t staged_ = 0;  // Producer only.
  std::size_t room_until_ = 0;                          // Producer only.
  alignas(detail::thread_gap) std::size_t popped_ = 0;  // Consumer only.
  std::size_t seen_published_ = 0;                      // Consumer only.

  alignas(detail::thread_gap) std::atomic<std::size_t> published_{0};  // The producer writes.
  alignas(detail::thread_gap) std::atomic<std::size_t> released_{0};   // The consumer writes.
};

}  // namespace segue
