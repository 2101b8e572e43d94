#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <segue/condition.hpp>

/// What a format of messages implements. Filters use it through `<segue/definition.hpp>`.
namespace segue {

/// How deep the elements of a body may nest.
inline constexpr std::size_t max_nesting = 256;

/// How a value is spelt. Both are UTF-8.
enum class Form : std::uint8_t {
  text,  ///< As a person would read it. Whatever is written this way stays one value.
  raw,   ///< In the format's own syntax, with its escapes and inner structure.
};

/// A path that its format has checked. Several threads may use one at once.
class FieldPath {
 public:
  virtual ~FieldPath() = default;
};

/// One body, with any changes to it. It is for one thread, and takes only its own format's paths.
/// What cannot be done throws `std::runtime_error`, with a cause that quotes no value.
class Document {
 public:
  virtual ~Document() = default;

  /// Begins anew. `body` must last until the next call. `charset` is for a body that names none,
  /// and is empty for UTF-8.
  virtual void open(std::string_view body, std::string_view charset) = 0;

  /// Shows the value at each place that the path leads to.
  virtual void read(const FieldPath& path, Form form, const ValueVisitor& visit) = 0;

  /// How often the last step of the path repeats.
  [[nodiscard]] virtual std::size_t count(const FieldPath& path) = 0;

  /// How many places a write would fill.
  [[nodiscard]] virtual std::size_t places(const FieldPath& /*path*/) { return 1; }

  /// Takes one value for all places, or one for each. Makes a single place that is missing.
  virtual void write(const FieldPath& path, Form form, std::span<const std::string> values) = 0;
  virtual void remove(const FieldPath& path) = 0;

  /// Returns the path of the new segment, which is the last if `after` is null.
  virtual std::string add_segment(std::string_view raw, const FieldPath* after);

  [[nodiscard]] virtual bool has_changed() const noexcept = 0;
  [[nodiscard]] virtual std::string bytes() = 0;
};

/// It must last as long as the program, and any thread may call it.
class Format {
 public:
  virtual ~Format() = default;

  [[nodiscard]] virtual std::string_view name() const noexcept = 0;

  /// Judges by the first few bytes.
  [[nodiscard]] virtual bool recognises(std::string_view body) const noexcept = 0;

  /// Null for a wrong path, and `flaw` then says what a right one is like.
  [[nodiscard]] virtual std::unique_ptr<const FieldPath> compile(std::string_view path,
                                                                 std::string& flaw) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Document> make_document() const = 0;
};

}  // namespace segue
