#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/condition.hpp>
#include <segue/format.hpp>
#include <segue/message.hpp>

/// Reading and changing the fields of a message. All but `Parsed` are handles that any thread may
/// use. A wrong path throws `std::invalid_argument`, and a message that cannot be parsed or changed
/// throws `std::runtime_error`, which fails it if that is in a filter.
namespace segue {

class Field;

namespace detail {
struct DefinitionState;
struct FieldState;
struct OpenDocument;
class Repertoire;
}  // namespace detail

/// A kind of message: its format, names for its fields, and how to tell it from others.
class Definition {
 public:
  /// Each name with its path. A name has letters, digits and underscores, and ignores letter case.
  using Names = std::vector<std::pair<std::string, std::string>>;

  /// Matches any message of the format, and has its name.
  Definition(const Format& format);
  Definition(std::string name, const Format& format, const Names& names = {});

  /// The same, but only for messages of which `match` holds.
  [[nodiscard]] Definition where(Condition match) const;

  /// Parses with this definition alone, in a route or outside.
  [[nodiscard]] Field field(std::string path) const;

  [[nodiscard]] const std::string& name() const noexcept;

 private:
  friend struct FieldAccess;
  std::shared_ptr<const detail::DefinitionState> state_;
};

/// Those that a message may be parsed with. The first that matches it is used.
class Definitions {
 public:
  explicit Definitions(const std::vector<Definition>& definitions);

  [[nodiscard]] Field field(std::string path) const;

 private:
  friend struct FieldAccess;
  Definitions() = default;
  std::shared_ptr<detail::Repertoire> repertoire_;
};

/// For a message that is given a whole new body. It then keeps its definition only if that still
/// fits, and not for as long as the format is the same.
void rematch(Message& message);

/// A path or a name. If the message's own definition has no such thing, the field reads as missing.
class Field {
 public:
  /// The first value, or an empty one.
  [[nodiscard]] std::string get(const Message& message, Form form = Form::text) const;
  [[nodiscard]] std::size_t count(const Message& message) const;

  /// Each call makes a new body, so use a `Parsed` for many changes.
  void set(Message& message, std::string_view value, Form form = Form::text) const;

  /// Shows the value at each place, which makes a field a `Subject`.
  void operator()(const Message& message, const ValueVisitor& visit) const;

  [[nodiscard]] const std::string& path() const noexcept;
  [[nodiscard]] const Definitions& definitions() const noexcept;

 private:
  friend struct FieldAccess;
  Field() = default;
  std::shared_ptr<detail::FieldState> state_;
};

/// A message's body with changes that are not yet saved. It stays on the thread that made it, and
/// its arguments must outlive it.
class Parsed {
 public:
  Parsed(const Definitions& definitions, const Message& message);
  Parsed(const Parsed&) = delete;
  Parsed& operator=(const Parsed&) = delete;
  ~Parsed();

  void read(const Field& field, Form form, const ValueVisitor& visit);
  [[nodiscard]] std::string get(const Field& field, Form form = Form::text);
  [[nodiscard]] std::size_t count(const Field& field);

  void set(const Field& field, std::string_view value, Form form = Form::text);

  /// For a path that leads to several places: one value for all of them, or else one for each.
  void set(const Field& field, std::span<const std::string> values, Form form);
  [[nodiscard]] std::size_t places(const Field& field);

  void remove(const Field& field);

  /// For HL7. Each takes a name alone or a whole segment, and returns its path.
  std::string add_segment(std::string_view raw);
  std::string add_segment(std::string_view raw, const Field& after);

  /// Gives a message the changed body. Returns whether there were any changes.
  bool save(Message& message);

 private:
  [[nodiscard]] const FieldPath* find(const Field& field) const;
  [[nodiscard]] const FieldPath& require(const Field& field) const;

  const detail::Repertoire& repertoire_;
  const Message& message_;
  const std::pair<const std::string, Definition>& definition_;  // With its mark.
  std::unique_ptr<detail::OpenDocument> open_;
};

}  // namespace segue
