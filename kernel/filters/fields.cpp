#include <segue/filters.hpp>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

namespace segue {
namespace {

/// At least one.
void gather(const FieldAssignment& assignment, const Message& message,
            std::vector<std::string>& values) {
  const auto& [field, value, source, copy_of] = assignment;
  const auto add = [&values](std::string_view each) { values.emplace_back(each); };
  values.clear();
  if (copy_of) {
    Parsed(field.definitions(), message).read(*copy_of, Form::raw, add);
  } else if (source && Parsed(field.definitions(), message).places(field) > 0) {
    source(message, add);  // With nowhere to put it, a code that is missing is no fault.
  }
  if (values.empty()) add(value);
}

/// HL7's null is two quotation marks, and each part of a value may be one.
bool is_blank(std::string_view value) noexcept {
  return value.find_first_not_of(" \t\r\n\"^&") == std::string_view::npos;
}

}  // namespace

std::unique_ptr<Filter> set_fields(std::vector<FieldAssignment> assignments,
                                   std::vector<Field> removed) {
  if (assignments.empty() && removed.empty()) {
    throw std::invalid_argument("there is no field to set or remove");
  }
  // The highest number first, as removing one moves those after it.
  std::ranges::sort(removed, [](const Field& one, const Field& other) {
    return strverscmp(text::lower(one.path()).c_str(), text::lower(other.path()).c_str()) > 0;
  });
  Definitions definitions = (removed.empty() ? assignments[0].field : removed[0]).definitions();
  return parallel([definitions = std::move(definitions), assignments = std::move(assignments),
                   removed = std::move(removed),
                   values = std::vector<std::vector<std::string>>()](Message& message) mutable {
    values.resize(assignments.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      gather(assignments[index], message, values[index]);
    }
    Parsed parsed(definitions, message);
    for (const Field& field : removed) parsed.remove(field);
    for (std::size_t index = 0; index < values.size(); ++index) {
      parsed.set(assignments[index].field, values[index],
                 assignments[index].copy_of ? Form::raw : Form::text);
      values[index].clear();
    }
    parsed.save(message);
  });
}

std::unique_ptr<Filter> require_fields(std::vector<Field> fields) {
  if (fields.empty()) throw std::invalid_argument("there is no field to require");
  return parallel([fields = std::move(fields)](const Message& message, FilterContext& context) {
    Parsed parsed(fields[0].definitions(), message);
    std::string missing;
    for (const Field& field : fields) {
      std::optional<bool> is_filled;
      parsed.read(field, Form::text, [&is_filled](std::string_view value) {
        is_filled = is_filled.value_or(true) && !is_blank(value);
      });
      if (is_filled != true) missing += (missing.empty() ? "" : ", ") + field.path();
    }
    if (!missing.empty()) context.fail("required fields are missing or empty: " + missing);
  });
}

}  // namespace segue
