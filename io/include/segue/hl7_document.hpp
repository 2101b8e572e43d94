#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <segue/format.hpp>

/// The fields of HL7 version 2, with or without an engine.
///
/// A `Document` is for one thread at a time, even to read. Threads may share a `Path`.
namespace segue::hl7 {

/// For a `Definition`.
const Format& format() noexcept;

/// As `PID`, `PID-3`, `PID-3.1`, `PID-3.4.2`, `PID-3[2].1` or `OBX[3]-5`. Numbers count from 1, and
/// `[*]` is every one that there is. Zero stands for what the path leaves out.
struct Path final : FieldPath {
  static constexpr std::uint32_t every = ~std::uint32_t{0};

  Path() = default;

  /// Throws `std::invalid_argument`.
  explicit Path(std::string_view text);

  std::uint32_t segment = 0;  ///< Its three letters.
  std::uint32_t occurrence = 0;
  std::uint32_t field = 0;
  std::uint32_t repetition = 0;
  std::uint32_t component = 0;
  std::uint32_t subcomponent = 0;

  /// The field separators before the value, or zero if there is no shortcut to it.
  std::uint32_t shortcut = 0;
};

/// From MSH-1 and MSH-2. One that a message does not declare is a CR, which no segment has.
struct Delimiters {
  char field = '|';
  char component = '^';
  char repetition = '~';
  char escape = '\\';
  char subcomponent = '&';
  char truncation = '\r';
};

/// Finds segments in the original bytes only as far as it is asked to, and copies only those that
/// are changed. It can be opened again and again without allocating.
class Document final : public segue::Document {
 public:
  Document() = default;
  explicit Document(std::string_view body, std::string_view charset = {}) { open(body, charset); }

  void open(std::string_view body, std::string_view charset) override;

  /// The text of a value, or an empty one. A value that has parts is given with its delimiters and
  /// escapes. The view lasts until the next call.
  [[nodiscard]] std::string_view get(const Path& path);

  void read(const FieldPath& path, Form form, const ValueVisitor& visit) override;
  [[nodiscard]] std::size_t count(const FieldPath& path) override;
  [[nodiscard]] std::size_t places(const FieldPath& path) override;
  void write(const FieldPath& path, Form form, std::span<const std::string> values) override;
  void set(const Path& path, const std::string& value, Form form = Form::text) {
    write(path, form, {&value, 1});
  }
  void remove(const FieldPath& path) override;
  std::string add_segment(std::string_view raw, const FieldPath* after) override;
  [[nodiscard]] bool has_changed() const noexcept override { return !edits_.empty(); }
  [[nodiscard]] std::string bytes() override;

  [[nodiscard]] const Delimiters& delimiters() const noexcept { return delimiters_; }

  /// What MSH-18 names, unless that is nothing or ASCII. Then it is the one given to `open`. In a
  /// batch, each message has its own, and `line` is any of its segments.
  [[nodiscard]] const std::string& charset(std::size_t line = 0);

  /// Has MSH-18 name one set, though the bytes are and stay in another. A write refuses to.
  void relabel(std::string_view actual, std::string_view named);

  [[nodiscard]] std::size_t segments();

  /// The bytes of one, from 0, without its line end.
  [[nodiscard]] std::string_view segment(std::size_t index) const noexcept {
    return {lines_[index].begin, lines_[index].size};
  }

 private:
  friend struct Indexer;
  friend struct Shortcut;
  static constexpr std::size_t none = ~std::size_t{0};

  /// Up to this one, searching from the start is quicker than finding a cursor.
  static constexpr std::size_t near_occurrences = 8;

  struct Line {
    const char* begin;
    std::uint32_t size;
    std::uint32_t name;  // Zero if it has none.
    bool is_plain;       // It has only printable ASCII.
  };

  /// Beside each line, once any is changed.
  struct Edit {
    std::string_view ending;  // Up to the next line.
    std::unique_ptr<std::string> text{};
  };

  /// Where the last search for a name ended, so that a loop over its segments takes linear time.
  struct Cursor {
    std::uint32_t name = 0;
    std::size_t line = 0;
    std::size_t before = 0;  // Lines of that name.
    std::size_t total = none;
  };

  /// Where a value is in its segment, or the delimiters that must be added there to make it.
  struct Place {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string lacking{};
  };

  /// The repetition that was last found, for the same reason as a cursor.
  struct Spot {
    std::size_t line = none;
    std::uint32_t field = 0;
    std::uint32_t repetition = 1;
    std::size_t begin = 0;
    std::size_t field_end = 0;
    std::size_t total = none;  // Of repetitions.
  };

  // Finding segments.
  [[nodiscard]] std::size_t find(std::uint32_t name, std::size_t occurrence);
  [[nodiscard]] std::size_t advance(Cursor& cursor, std::size_t occurrence);
  [[nodiscard]] Cursor& cursor_for(std::uint32_t name);
  [[nodiscard]] std::size_t occurrences(std::uint32_t name);

  // Finding values.
  [[nodiscard]] std::size_t header_of(std::size_t line);
  [[nodiscard]] std::string find_charset(std::size_t header);
  [[nodiscard]] std::string_view searchable(std::size_t line);
  [[nodiscard]] Place locate(std::size_t line, const Path& path, Form form);
  [[nodiscard]] std::size_t repetitions(std::size_t line, const Path& path);
  [[nodiscard]] std::string_view value_at(std::size_t line, const Path& path, Form form);
  [[nodiscard]] std::string_view get_slowly(const Path& path);
  template <class Visit>
  void for_each_place(const Path& path, Visit visit);

  // Changing them.
  void begin_changes();
  void forget_places() noexcept;
  void replace(std::size_t line, const Place& place, std::string_view bytes);
  void add_if_missing(const Path& path, Form form, const std::string& value);
  void write_at(std::size_t line, const Path& path, Form form, std::string_view value);
  void require_same_meaning(std::size_t header, std::string_view named);
  [[nodiscard]] bool is_present(std::size_t line, const Path& path, Form form,
                                std::string_view value);
  [[nodiscard]] std::string encoded(std::string text, std::size_t line);
  void remove_at(std::size_t line, const Path& path);
  void insert_line(std::size_t line, std::string bytes);
  void remove_lines(std::uint32_t name, std::size_t first, std::size_t end);

  std::string_view body_;
  std::string_view assumed_charset_;
  Delimiters delimiters_;
  bool is_wide_ = false;  // Whether whole vectors can be read around any line.

  std::vector<Line> lines_;  // Longer than `known_lines_`, so that adding one needs no check.
  std::size_t known_lines_ = 0;
  const char* line_begin_ = nullptr;  // Of the next.
  const char* searched_ = nullptr;    // No line ends between these two.
  bool is_plain_ = true;              // Of the same bytes.
  std::vector<Cursor> cursors_;

  std::string_view preamble_;
  std::vector<Edit> edits_;

  Spot spot_;
  std::size_t charset_header_ = none;
  std::string charset_;
  std::size_t unmasked_line_ = none;
  std::string unmasked_;
  std::string value_;
};

}  // namespace segue::hl7
