#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <segue/detail/cpu.hpp>

namespace segue::bench {

/// Numbered messages, made ahead of time so that a send is all that the sender does. The number
/// stands in every cache line, which makes a receiver that checks it fetch the whole body.
class Payloads {
 public:
  static constexpr std::size_t cycle = 13;  // Prime, so no loss of a whole batch goes unseen.

  explicit Payloads(std::size_t size) : size_(size), bytes_(size * cycle, 'x') {
    for (std::size_t at = 0; at < bytes_.size(); at += detail::cache_line) {
      bytes_[at] = static_cast<char>(at / size);
    }
  }

  std::string_view next() noexcept {
    const std::string_view body(&bytes_[at_], size_);
    at_ = at_ + size_ == bytes_.size() ? 0 : at_ + size_;
    return body;
  }

 private:
  std::size_t size_;
  std::size_t at_ = 0;
  std::string bytes_;
};

/// The receiving end, the same for every contestant.
class alignas(detail::thread_gap) Checker {
 public:
  explicit Checker(std::size_t size) noexcept : size_(size) {}

  void check(std::string_view body) noexcept {
    damage_ |= body.size() ^ size_;
    for (std::size_t at = 0; at < body.size(); at += detail::cache_line) {
      damage_ |= static_cast<unsigned char>(body[at]) ^ expected_;
    }
    expected_ = expected_ + 1 == Payloads::cycle ? 0 : expected_ + 1;
    ++count_;
  }

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] bool got_exactly(std::size_t messages) const noexcept {
    return damage_ == 0 && count_ == messages;
  }

 private:
  std::size_t size_;
  std::size_t expected_ = 0;
  std::size_t count_ = 0;
  std::size_t damage_ = 0;
};

}  // namespace segue::bench
