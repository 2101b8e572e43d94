#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tools/admin/audit.hpp"
#include "tools/admin/call.hpp"

namespace segue::admin {

using FieldNames = std::vector<std::string_view>;

/// Both the server and its OpenAPI document are made from these. openapi.json has the schemas that
/// they name.
struct Operation {
  std::string summary{};
  std::function<Json(const Call&)> run{};
  std::string_view answer;
  Audit audit = Audit::none;

  // Any other field is refused, as a misspelt filter would select too much.
  FieldNames required{};
  FieldNames optional{};

  std::string_view method = "POST";
};

/// By their paths below the root.
using Operations = std::map<std::string, Operation, std::less<>>;

const Operations& operations();

void add_engine_operations(Operations& operations);
void add_message_operations(Operations& operations);
void add_queue_operations(Operations& operations);
void add_view_operations(Operations& operations);

}  // namespace segue::admin
