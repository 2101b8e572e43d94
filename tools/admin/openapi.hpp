#pragma once

#include <string>

#include "tools/admin/operations.hpp"

namespace segue::admin {

const std::string& openapi_document();

/// The body of a request, if it has the fields and types that the document gives the operation.
/// Throws `std::invalid_argument`.
Json parse_request(const std::string& body, const FieldNames& required, const FieldNames& optional);

}  // namespace segue::admin
