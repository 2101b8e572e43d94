#include "tools/admin/openapi.hpp"

#include <algorithm>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/embedded.hpp"

namespace segue::admin {
namespace {

// A request is an object of lists at the most. The parser is slow on many objects or keys.
constexpr int deepest = 4;
constexpr std::size_t most_keys_and_brackets = 4000;
constexpr std::size_t most_values = 200'000;

const Json& written_part() {
  static const Json part = Json::parse(embedded::openapi);
  return part;
}

const Json& schema_of_field(std::string_view field) { return written_part()["x-fields"].at(field); }

Json json_content(Json schema) { return {{"application/json", {{"schema", std::move(schema)}}}}; }

Json document_operation(std::string path, const Operation& operation) {
  std::ranges::replace(path, '/', '_');
  Json object{{"operationId", path}, {"summary", operation.summary}};
  if (operation.method == "POST") {
    Json schema{{"type", "object"}, {"additionalProperties", false}};
    if (!operation.required.empty()) schema["required"] = operation.required;
    for (const FieldNames* fields : {&operation.required, &operation.optional}) {
      for (const std::string_view field : *fields)
        schema["properties"][field] = schema_of_field(field);
    }
    object["requestBody"] = {{"required", !operation.required.empty()},
                             {"content", json_content(schema)}};
  }
  const Json answer{{"$ref", text::join("#/components/schemas/", operation.answer)}};
  object["responses"] = {{"200", {{"description", "Done"}, {"content", json_content(answer)}}},
                         {"default", {{"$ref", "#/components/responses/Refusal"}}}};
  return object;
}

bool has_type(const Json& value, const Json& schema) {
  if (schema["type"] != "integer") return schema["type"] == value.type_name();
  return value.is_number_integer() &&
         value.get<std::int64_t>() >= schema["minimum"].get<std::int64_t>();
}

void require_type(const std::string& field, const Json& value) {
  const Json& schema = schema_of_field(field);
  if (has_type(value, schema)) return;
  const auto type = schema["type"].get<std::string>();
  throw std::invalid_argument(
      type == "integer" ? text::join(field, " must be a whole number from ", schema["minimum"])
                        : text::join(field, " must be a JSON ", type));
}

Json parse_within_limits(const std::string& body) {
  std::size_t keys = 0;
  std::size_t values = 0;
  const auto limit = [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    if (depth > deepest) throw std::invalid_argument("the request is nested too deeply");
    ++(event == Json::parse_event_t::value ? values : keys);
    if (keys > most_keys_and_brackets || values > most_values) {
      throw std::invalid_argument("the request has too many fields or values");
    }
    return true;
  };
  try {
    return Json::parse(body, limit);
  } catch (const Json::parse_error& error) {  // Its own text would quote a body or a password.
    throw std::invalid_argument(
        text::join("the request is not JSON in UTF-8, at byte ", error.byte));
  }
}

}  // namespace

const std::string& openapi_document() {
  static const std::string document = [] {
    Json whole = written_part();
    whole.erase("x-fields");
    for (const auto& [path, operation] : operations()) {
      whole["paths"][text::join(api_root, path)][text::lower(operation.method)] =
          document_operation(path, operation);
    }
    return whole.dump(1) + "\n";
  }();
  return document;
}

Json parse_request(const std::string& body, const FieldNames& required,
                   const FieldNames& optional) {
  Json request = body.empty() ? Json::object() : parse_within_limits(body);
  if (!request.is_object()) throw std::invalid_argument("the request must be a JSON object");
  FieldNames known = required;
  known.insert(known.end(), optional.begin(), optional.end());
  for (const auto& [field, value] : request.items()) {
    if (!std::ranges::contains(known, field)) {
      throw std::invalid_argument("there is no field " + text::quote(field) +
                                  suggest(field, known));
    }
    require_type(field, value);
  }
  for (const std::string_view field : required) {
    if (!request.contains(field)) throw std::invalid_argument(text::join(field, " is missing"));
  }
  return request;
}

}  // namespace segue::admin
