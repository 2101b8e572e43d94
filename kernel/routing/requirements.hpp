#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <segue/problem.hpp>

namespace segue {

/// Collects what is wrong with the settings of a point. Each rule reads on from its setting's name.
class Requirements {
 public:
  explicit Requirements(std::vector<Problem>& problems) noexcept : problems_(problems) {}

  void operator()(bool holds, const std::string& setting, const std::string& rule) const {
    if (!holds) problems_.push_back({setting, setting + " " + rule});
  }

  void both_or_neither(const std::string& one, std::string_view its_value, const std::string& other,
                       std::string_view others_value) const {
    (*this)(its_value.empty() || !others_value.empty(), one, "needs " + other + " too");
    (*this)(others_value.empty() || !its_value.empty(), other, "needs " + one + " too");
  }

  /// For a rule that `read` states by throwing `std::invalid_argument`.
  template <class Read>
  void readable(const std::string& setting, Read read) const {
    try {
      read();
    } catch (const std::invalid_argument& error) {
      (*this)(false, setting, error.what());
    }
  }

 private:
  std::vector<Problem>& problems_;
};

}  // namespace segue
