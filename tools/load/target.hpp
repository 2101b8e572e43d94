#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "tools/load/books.hpp"

namespace segue::load {

/// Ends a run early, as nothing more can be sent.
class Broken : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What is under load. It enters in its books whatever it sees of the messages.
class Target {
 public:
  /// How the end of a message's way shows.
  enum class End : std::uint8_t {
    taken,     ///< The operating system has it.
    answered,  ///< A reply has come.
    arrived,   ///< The far end has it.
    finished,  ///< An engine in this process has nothing left of it.
  };

  Target(const Script& script, std::size_t streams) : books(script, streams) {}
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  [[nodiscard]] virtual End end() const = 0;
  [[nodiscard]] virtual bool sends_replies() const = 0;

  /// Sends up to `count` messages, from `first` on, and returns how many. Throws `Broken`.
  virtual std::uint64_t send(Serial first, std::uint64_t count) = 0;

  /// May wait up to `timeout` for something to serve.
  virtual void await(std::chrono::nanoseconds timeout) = 0;

  /// Returns whether there was anything. Throws `Broken`.
  virtual bool serve() = 0;

  /// Asked once the books show that all has come to its end.
  virtual bool is_at_rest() { return true; }

  Books books;
};

}  // namespace segue::load
