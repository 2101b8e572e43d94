#pragma once

#include <string>

#include <segue/condition.hpp>

/// Any thread may call it, and several may use the result at once.
namespace segue {

/// Whether a regular expression in RE2's syntax is found in a value. A value that is not UTF-8 is
/// read as Latin-1. Throws `std::invalid_argument`. Link `segue::regex` for this.
Condition matches(Subject subject, const std::string& pattern);

}  // namespace segue
