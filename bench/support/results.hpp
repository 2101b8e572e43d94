#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace segue::bench {

/// Laboratory results in HL7, each of at least `bytes`. Their values differ in length, so that no
/// branch predictor knows where a field lies.
std::vector<std::string> lab_results(std::size_t count, std::size_t bytes);

}  // namespace segue::bench
