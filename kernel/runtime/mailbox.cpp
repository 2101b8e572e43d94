#include "kernel/runtime/mailbox.hpp"

#include <array>
#include <mutex>

#include "kernel/runtime/mpmc_queue.hpp"

namespace segue {

struct Mailbox::Queue {
  MpmcQueue<Command> commands;
  std::mutex sender_mutex;  // One token for all, so that threads may come and go.
  MpmcQueue<Command>::Sender sender{commands};
};

Mailbox::Mailbox() : queue_(std::make_unique<Queue>()), waiting_(queue_->commands.size()) {}
Mailbox::~Mailbox() = default;

void Mailbox::post(Command command) {
  {
    const std::scoped_lock lock(queue_->sender_mutex);
    queue_->sender.push(std::move(command));
  }
  bell_.ring();
}

std::size_t Mailbox::run_waiting() {
  std::array<std::unique_ptr<Command>, 16> batch;
  const std::size_t taken = queue_->commands.take(batch);
  for (const auto& command : std::span(batch).first(taken)) (*command)();
  return taken;
}

}  // namespace segue
