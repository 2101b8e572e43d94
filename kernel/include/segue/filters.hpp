#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <segue/condition.hpp>
#include <segue/definition.hpp>
#include <segue/filter.hpp>
#include <segue/key.hpp>

/// The built-in filters. One that is given impossible options throws `std::invalid_argument`.
///
/// Any thread may make one. All but `batch` and `duplicates` may run on several workers at once.
namespace segue {

struct Assignment {
  Key key;
  std::vector<std::string> values{};  ///< None removes the property.
  Subject source{};  ///< If set, those of its values that are not empty come after.
};

/// A filter that replaces the values of each named property, one after another.
std::unique_ptr<Filter> set_properties(std::vector<Assignment> assignments);

/// Give one of the last three. What is missing gives an empty value, and several values go to as
/// many places.
struct FieldAssignment {
  Field field;
  std::string value{};
  Subject source{};                ///< Its values are written as text.
  std::optional<Field> copy_of{};  ///< It is copied with all its parts.
};

/// A filter that removes fields and then sets others. Sources and removals are of the message as it
/// came.
std::unique_ptr<Filter> set_fields(std::vector<FieldAssignment> assignments,
                                   std::vector<Field> removed = {});

/// A filter that fails a message, and names each of these that is missing, blank or HL7's `""`.
std::unique_ptr<Filter> require_fields(std::vector<Field> fields);

/// A filter that puts every message in the hold queue.
std::unique_ptr<Filter> hold(std::string reason = {});

/// A batch is closed by whichever limit it reaches first.
struct BatchLimits {
  std::size_t messages = 1'000'000;
  std::size_t bytes = std::size_t{16} << 20;

  /// Counted from its first member, so that the last few of a day do not wait for the next.
  std::chrono::nanoseconds time = std::chrono::minutes(1);
};

/// A filter that joins messages, with a delimiter between each two. A batch takes the place and the
/// properties of its last member. A message that would not come out of `debatch` whole is failed.
std::unique_ptr<Filter> batch(std::string delimiter, BatchLimits limits = {});

/// A filter that cuts a message at a delimiter, into parts of so many pieces each. Empty pieces are
/// left out.
std::unique_ptr<Filter> debatch(std::string delimiter, std::size_t pieces = 1);

enum class OnDuplicate : std::uint8_t { drop, fail, hold };

struct DuplicateOptions {
  /// By default the body. A message that has no value for one of these always passes.
  std::vector<Subject> key{};

  /// Counted from the message that passed. Up to a million keys are remembered.
  std::chrono::nanoseconds window = std::chrono::hours(1);

  OnDuplicate on_duplicate = OnDuplicate::drop;
};

/// A filter that lets only the first message with each key pass.
std::unique_ptr<Filter> duplicates(DuplicateOptions options = {});

}  // namespace segue
