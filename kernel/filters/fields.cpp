#include <segue/filters.hpp>

#include <stdexcept>
#include <utility>

#include <segue/text.hpp>

namespace segue {

std::unique_ptr<Filter> set_fields(std::vector<FieldAssignment> assignments,
                                   std::vector<Field> removed) {
  if (assignments.empty() && removed.empty()) {
    throw std::invalid_argument("there is no field to set or remove");
  }
  Definitions definitions = (removed.empty() ? assignments[0].field : removed[0]).definitions();
  return parallel([definitions = std::move(definitions), assignments = std::move(assignments),
                   removed = std::move(removed),
                   values = std::vector<std::string>()](Message& message) mutable {
    values.clear();
    for (const auto& [field, value, source, copy_of] : assignments) {
      std::string& first = values.emplace_back(copy_of ? copy_of->get(message, Form::raw) : value);
      if (!source) continue;
      source(message, [&first](std::string_view each) {
        if (first.empty()) first = each;
      });
    }
    Parsed parsed(definitions, message);
    for (const Field& field : removed) parsed.remove(field);
    for (auto value = values.begin(); const FieldAssignment& each : assignments) {
      parsed.set(each.field, *value, each.copy_of && !value->empty() ? Form::raw : Form::text);
      ++value;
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
        constexpr std::string_view hl7_null = R"("")";
        is_filled = is_filled.value_or(true) && !text::trim(value).empty() && value != hl7_null;
      });
      if (is_filled != true) missing += (missing.empty() ? "" : ", ") + field.path();
    }
    if (!missing.empty()) context.fail("required fields are missing or empty: " + missing);
  });
}

}  // namespace segue
