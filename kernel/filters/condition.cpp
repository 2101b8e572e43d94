#include <segue/condition.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include <segue/text.hpp>

#include "kernel/message/envelopes.hpp"

namespace segue {
namespace {

Truth truth(bool holds) noexcept { return holds ? Truth::yes : Truth::no; }

/// The first result that is `decisive`, or else `unknown` if any is, or else the opposite.
Condition group(std::vector<Condition> conditions, Truth decisive) {
  return [conditions = std::move(conditions), decisive](const Message& message) {
    Truth result = truth(decisive == Truth::no);
    for (const Condition& condition : conditions) {
      const Truth each = condition(message);
      if (each == decisive) return each;
      if (each == Truth::unknown) result = each;
    }
    return result;
  };
}

}  // namespace

Subject property(Key key) {
  return [key](const Message& message, const ValueVisitor& visit) {
    for (const properties::Entry& entry : properties::Entries(envelope_of(message).properties)) {
      if (entry.key == key) visit(entry.value());
    }
  };
}

Subject body() {
  return [](const Message& message, const ValueVisitor& visit) { visit(message.body()); };
}

Condition any_value(Subject subject, std::function<Truth(std::string_view)> test) {
  return [subject = std::move(subject), test = std::move(test)](const Message& message) {
    std::optional<Truth> best;
    subject(message, [&best, &test](std::string_view value) {
      if (!value.empty() && best != Truth::yes) {
        best = std::max(best.value_or(Truth::no), test(value));
      }
    });
    return best.value_or(Truth::unknown);
  };
}

Condition exists(Subject subject) {
  return [has_value = any_value(std::move(subject), [](std::string_view) { return Truth::yes; })](
             const Message& message) { return truth(has_value(message) == Truth::yes); };
}

Condition equals(Subject subject, std::string value) {
  return any_value(std::move(subject), [wanted = std::move(value)](std::string_view each) {
    return truth(each == wanted);
  });
}

Condition one_of(Subject subject, std::vector<std::string> values) {
  std::ranges::sort(values);
  return any_value(std::move(subject), [wanted = std::move(values)](std::string_view each) {
    return truth(std::ranges::binary_search(wanted, each, std::less()));
  });
}

Condition contains(Subject subject, std::string part) {
  return any_value(std::move(subject), [wanted = std::move(part)](std::string_view each) {
    return truth(each.contains(wanted));
  });
}

Condition compare(Subject subject, Comparison comparison, long double number) {
  return any_value(std::move(subject), [comparison, number](std::string_view each) {
    each = text::trim(each);
    if (each.starts_with('+') && !each.starts_with("+-")) each.remove_prefix(1);
    const auto parse = [each](auto& value) {
      const auto [stop, error] = std::from_chars(each.begin(), each.end(), value);
      return error == std::errc() && stop == each.end();
    };
    // A long double holds either exactly, so a fraction compares as the double that it is written
    // as.
    std::int64_t whole = 0;
    double fraction = 0;
    const bool is_whole = parse(whole);
    if (!is_whole && !(parse(fraction) && std::isfinite(fraction))) return Truth::unknown;
    const long double value = is_whole ? static_cast<long double>(whole) : fraction;
    const std::array results{(value < number), value <= number, value == number, value >= number,
                             (value > number)};
    return truth(results.at(static_cast<std::size_t>(comparison)));
  });
}

Condition all_of(std::vector<Condition> conditions) {
  return group(std::move(conditions), Truth::no);
}

Condition any_of(std::vector<Condition> conditions) {
  return group(std::move(conditions), Truth::yes);
}

Condition negation(Condition condition) {
  return [condition = std::move(condition)](const Message& message) {
    const Truth result = condition(message);
    return result == Truth::unknown ? result : truth(result == Truth::no);
  };
}

}  // namespace segue
