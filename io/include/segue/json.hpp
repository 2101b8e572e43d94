#pragma once

#include <segue/format.hpp>

/// Any thread may call it, and several may use the result at once.
namespace segue::json {

/// For a `Definition`. A path is a JSON Pointer, such as `/patient/ids/0`. Link `segue::json`.
const Format& format() noexcept;

}  // namespace segue::json
