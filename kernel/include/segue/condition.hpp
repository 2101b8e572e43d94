#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/message.hpp>

/// Tests of a message, for a switch. Several workers may make one at once.
namespace segue {

/// A comparison with a value that is missing or empty is `unknown`, and so is its negation. Only
/// `yes` is a match.
enum class Truth : std::uint8_t { no, unknown, yes };

using Condition = std::function<Truth(const Message&)>;

/// The view lasts for the call.
using ValueVisitor = std::function<void(std::string_view)>;

/// Shows each value that something has in a message. A `Field` is one too.
using Subject = std::function<void(const Message&, const ValueVisitor&)>;

Subject property(Key key);
Subject body();

/// Holds if `test` does for any value that is not empty. The rest are made of this.
Condition any_value(Subject subject, std::function<Truth(std::string_view)> test);

/// Whether there is a value that is not empty. It is never `unknown`.
Condition exists(Subject subject);

// Byte for byte. `<segue/regex.hpp>` has `matches`.
Condition equals(Subject subject, std::string value);
Condition one_of(Subject subject, std::vector<std::string> values);
Condition contains(Subject subject, std::string part);

enum class Comparison : std::uint8_t { less_than, at_most, equal_to, at_least, greater_than };

/// It is `unknown` for a value that is not a decimal number.
Condition compare(Subject subject, Comparison comparison, long double number);

Condition all_of(std::vector<Condition> conditions);
Condition any_of(std::vector<Condition> conditions);
Condition negation(Condition condition);

}  // namespace segue
