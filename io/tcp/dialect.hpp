#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "io/framing/framer.hpp"
#include "kernel/routing/input.hpp"

namespace segue::tcp {

class Inbound;

/// How messages are told apart on a connection of an input, and how they are answered. When to
/// read, and when an answer may go, is the connection's concern.
class Dialect {
 public:
  /// Called for each connection. One that keeps nothing between calls can serve them all.
  using Supply = std::function<std::shared_ptr<Dialect>()>;

  virtual ~Dialect() = default;

  /// As `Framer::cut`.
  virtual io::Cut cut(std::string_view bytes, std::size_t searched) = 0;

  /// Takes the frame that was cut last, which the gate has let through, and answers it.
  virtual void admit(Input::Admission& gate, std::string_view frame, Inbound& peer) = 0;

  /// Answers an unfit cut. Returns what the log is to say that the peer did, if anything.
  virtual std::string refuse(std::string_view beginning, Inbound& peer) = 0;

  /// All that has come is cut, and the beginning of a frame is left.
  virtual void on_unfinished(Inbound& /*peer*/) {}

  /// In in-out mode. Returns why the reply cannot be sent, or null.
  virtual const char* reply(const Message& message, io::SendQueue& out) = 0;
  virtual void on_no_reply(Inbound& /*peer*/) {}
};

}  // namespace segue::tcp
