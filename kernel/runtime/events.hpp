#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <segue/engine_options.hpp>
#include <segue/status.hpp>

namespace segue {

/// Carries events to the host's callback, so that a slow log never holds up a worker.
class Events {
 public:
  /// Senders are numbered from zero. Each number serves one thread at a time.
  Events(std::function<void(const Event&)> callback, std::size_t senders, Threads threads);
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events();

  void send(std::size_t sender, Event event);

  /// For an engine without threads: runs the callback for all that is waiting.
  void deliver();

  /// Delivers what is left, and nothing after that.
  void close() noexcept;

 private:
  class Channel;
  std::unique_ptr<Channel> channel_;  // Null when nobody listens.
};

}  // namespace segue
