#include "kernel/routing/error_queue.hpp"

#include <utility>

#include "kernel/message/envelopes.hpp"

namespace segue {

bool ErrorQueue::add(FailedMessage failed) {
  const std::size_t bytes = sizeof failed + footprint(envelope_of(failed.message)) +
                            failed.component.size() + failed.filter.size() + failed.cause.size() +
                            failed.reply.size();
  const std::scoped_lock lock(mutex_);
  entries_.push_back(std::move(failed));
  bytes_ += bytes;
  return bytes_ < capacity_bytes_;
}

std::vector<FailedMessage> ErrorQueue::copy() const {
  const std::scoped_lock lock(mutex_);
  std::vector<FailedMessage> copies;
  copies.reserve(entries_.size());
  for (const FailedMessage& entry : entries_) {
    copies.push_back({.message = entry.message.copy(),
                      .component = entry.component,
                      .filter = entry.filter,
                      .cause = entry.cause,
                      .reply = entry.reply});
  }
  return copies;
}

std::vector<FailedMessage> ErrorQueue::take() {
  const std::scoped_lock lock(mutex_);
  bytes_ = 0;
  return std::exchange(entries_, {});
}

bool ErrorQueue::is_under_half_full_with(std::size_t more_bytes) const {
  const std::scoped_lock lock(mutex_);
  return bytes_ + more_bytes < capacity_bytes_ / 2;
}

std::size_t ErrorQueue::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

}  // namespace segue
