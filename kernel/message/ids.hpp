#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include <segue/message.hpp>

namespace segue {

/// One thread's supply of message ids, drawn in runs from its engine's counter.
class Ids {
 public:
  using Source = std::shared_ptr<std::atomic<MessageId>>;

  /// Counting from the time in nanoseconds keeps ids apart from those of earlier runs.
  static Source source(std::int64_t wall_ns) {
    return std::make_shared<std::atomic<MessageId>>(static_cast<MessageId>(wall_ns) + 1);
  }

  explicit Ids(Source source) noexcept : source_(std::move(source)) {}

  MessageId next() noexcept {
    if (next_ == end_) [[unlikely]] {
      next_ = source_->fetch_add(run_length, std::memory_order_relaxed);
      end_ = next_ + run_length;
    }
    return next_++;
  }

  [[nodiscard]] MessageId last() const noexcept { return next_ == 0 ? 0 : next_ - 1; }

 private:
  static constexpr MessageId run_length = 4096;

  MessageId next_ = 0;
  MessageId end_ = 0;
  Source source_;
};

}  // namespace segue
