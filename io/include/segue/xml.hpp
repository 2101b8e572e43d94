#pragma once

#include <segue/format.hpp>

/// Any thread may call it, and several may use the result at once.
namespace segue::xml {

/// For a `Definition`. A path is XPath 1.0, such as `/patient/id/@value`. Link `segue::xml`.
const Format& format() noexcept;

}  // namespace segue::xml
