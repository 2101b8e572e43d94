#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/detail/envelope.hpp>
#include <segue/key.hpp>

/// A handle is for one thread at a time. Its copies may be on others.
namespace segue {

using MessageId = std::uint64_t;

/// The most that a body, or all the properties of one message, may hold. Asking for more throws
/// `std::length_error`.
inline constexpr std::size_t max_message_bytes = std::size_t{1} << 30;

struct Property {
  Key key;
  std::string_view value;
};

/// A move-only handle to immutable bytes and their properties. It may go to any thread and may
/// outlive its engine. Views that it returns last until it is next changed.
class Message {
 public:
  /// An empty handle, as after a move. It can be tested, assigned to and destroyed.
  Message() noexcept = default;
  Message(Message&& other) noexcept : envelope_(std::exchange(other.envelope_, nullptr)) {}
  Message& operator=(Message&& other) noexcept {
    const Message old(std::exchange(envelope_, std::exchange(other.envelope_, nullptr)));
    return *this;
  }
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  ~Message() {
    if (envelope_ != nullptr) detail::release(envelope_);
  }

  explicit operator bool() const noexcept { return envelope_ != nullptr; }

  [[nodiscard]] std::string_view body() const noexcept {
    return {envelope_->body, envelope_->size};
  }

  /// Points this message at a copy of `bytes`. Messages that share the old body keep it.
  void set_body(std::string_view bytes);

  /// Takes on the body and the properties of another, without copying either.
  void assign(const Message& other);

  /// Every copy and part that the engine makes has an id of its own.
  [[nodiscard]] MessageId id() const noexcept { return envelope_->id; }

  /// The id of the input message that this one descends from, or is.
  [[nodiscard]] MessageId origin_id() const noexcept;

  /// When the input admitted it.
  [[nodiscard]] std::chrono::sys_time<std::chrono::nanoseconds> arrival_time() const noexcept {
    return std::chrono::sys_time(std::chrono::nanoseconds(envelope_->arrival_ns));
  }

  /// The first value of a property.
  [[nodiscard]] std::optional<std::string_view> get(Key key) const noexcept;
  [[nodiscard]] std::vector<std::string_view> get_all(Key key) const;

  /// Every value of every property, in the order in which they were added.
  [[nodiscard]] std::vector<Property> properties() const;

  /// Replaces all values of a property with one.
  void set(Key key, std::string_view value);
  void add(Key key, std::string_view value);
  void erase(Key key);

  /// Another handle with the same id. Body and properties are shared until either side changes.
  [[nodiscard]] Message copy() const;

 private:
  friend struct MessageAccess;
  explicit Message(detail::Envelope* envelope) noexcept : envelope_(envelope) {}

  detail::Envelope* envelope_ = nullptr;
};
static_assert(sizeof(Message) == sizeof(void*));

}  // namespace segue
