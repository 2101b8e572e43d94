#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "bench/support/contest.hpp"
#include "bench/support/sockets.hpp"
#include "tools/load/generator.hpp"
#include "tools/load/socket_target.hpp"

namespace segue::bench {

/// The engine of `segue load`, at both ends of a contestant. It checks all that it gets.
class Traffic {
 public:
  struct Shape {
    std::size_t senders = 1;
    std::size_t message_bytes = 1024;
    load::Senders sending{};
    std::optional<load::FarEnd> far_end = load::FarEnd();
    load::Step step{};
  };

  explicit Traffic(Shape shape)
      : script_(shape.sending.reply == load::Reply::hl7 ? load::Script::hl7(shape.message_bytes)
                                                        : load::Script::text(shape.message_bytes)),
        target_(script_, shape.senders, std::move(shape.sending), std::move(shape.far_end)),
        step_(shape.step) {}

  /// Connects the senders to a port, and accepts the receivers.
  Traffic(Shape shape, std::uint16_t port, const Descriptor& listener, std::size_t receivers)
      : Traffic(std::move(shape)) {
    for (std::size_t left = target_.books.streams.size(); left > 0; --left) {
      target_.add_sender(connect_to(port));
    }
    for (; receivers > 0; --receivers) target_.add_receiver(accept_one(listener));
  }

  [[nodiscard]] load::SocketTarget& target() noexcept { return target_; }
  [[nodiscard]] load::Step& step() noexcept { return step_; }

  load::Result run(std::uint64_t messages) {
    step_.messages = messages;
    load::Result result = load::run(target_, step_);
    require(result.failure.empty(), result.failure.c_str());
    require(result.is_sound(), "messages were lost, refused, reordered or damaged");
    return result;
  }

 private:
  load::Script script_;
  load::SocketTarget target_;
  load::Step step_;
};

}  // namespace segue::bench
