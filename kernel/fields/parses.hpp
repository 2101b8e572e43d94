#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernel/fields/repertoire.hpp"

namespace segue {

struct detail::OpenDocument {
  const Format* format = nullptr;
  std::unique_ptr<Document> document{};
  std::string charset{};
  std::size_t size = 0;  ///< Of the body.

  /// The envelope that the body lies behind. While it is held, no other body can have that address.
  Message holder{};
};

/// What one thread has parsed lately. It spares one filter the work of the last, and every message
/// the allocations of the one before.
class Parses {
 public:
  /// While it lasts, a body stays parsed after its use. Without one nobody would let go of the
  /// last.
  class Turn {
   public:
    Turn() noexcept { ++of_this_thread().turns_; }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();
  };

  static Parses& of_this_thread() noexcept;

  /// Between these two, the definition of this body is chosen only once, and remembered. Only that
  /// of a filter's own message is, since the address of any other may be used again.
  void begin_call(const Message& subject) noexcept { subject_ = {subject.body().begin()}; }
  void end_call() noexcept { subject_ = {}; }

  const Marked& choose(const detail::Repertoire& repertoire, const Message& message);

  /// Gives the choice to a message that has the subject's body.
  void mark(Message& message) const;

  std::unique_ptr<detail::OpenDocument> borrow(const Format& format, const Message& message);
  void give_back(std::unique_ptr<detail::OpenDocument> open) noexcept;

 private:
  struct Subject {
    const char* body = nullptr;
    const Marked* definition = nullptr;
  };

  Parses();
  static void close(detail::OpenDocument& open) noexcept;

  std::vector<std::unique_ptr<detail::OpenDocument>> idle_;
  Subject subject_;
  unsigned turns_ = 0;
};

}  // namespace segue
