#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <segue/definition.hpp>

/// What lies behind the handles of `<segue/definition.hpp>`.
namespace segue {

struct detail::DefinitionState {
  struct Named {
    std::string spelling;
    std::shared_ptr<const FieldPath> path;
  };

  std::string name;
  const Format* format = nullptr;
  std::map<std::string, Named> names{};  ///< In lower case.
  Condition match{};

  [[nodiscard]] const FieldPath* find(const std::string& folded_name) const {
    const auto found = names.find(folded_name);
    return found != names.end() ? found->second.path.get() : nullptr;
  }
};

struct detail::FieldState {
  Definitions definitions;
  std::string text;
  std::string folded_name{};  ///< Empty unless some definition has a field of this name.
  std::vector<std::pair<const Format*, std::unique_ptr<const FieldPath>>> paths{};
};

struct FieldAccess {
  static const detail::DefinitionState& of(const Definition& definition) noexcept {
    return *definition.state_;
  }
  static detail::Repertoire& of(const Definitions& definitions) noexcept {
    return *definitions.repertoire_;
  }
  static detail::FieldState& of(const Field& field) noexcept { return *field.state_; }

  /// For a route. These two can be used once its engine has filled them in.
  static Definitions blank_definitions();
  static Field blank_field(const Definitions& definitions, std::string path);
};

/// Whether a message could not tell the two apart.
bool is_same(const Definition& one, const Definition& other) noexcept;

}  // namespace segue
