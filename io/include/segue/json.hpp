#pragma once

#include <segue/format.hpp>

namespace segue::json {

/// For a `Definition`. A path is a JSON Pointer, such as `/patient/ids/0`. Link `segue::json`.
const Format& format() noexcept;

}  // namespace segue::json
