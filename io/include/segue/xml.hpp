#pragma once

#include <segue/format.hpp>

namespace segue::xml {

/// For a `Definition`. A path is XPath 1.0, such as `/patient/id/@value`. Link `segue::xml`.
const Format& format() noexcept;

}  // namespace segue::xml
