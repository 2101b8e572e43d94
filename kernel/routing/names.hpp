#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <segue/queue.hpp>

/// How components are named and referred to.
namespace segue::names {

/// The form in which references compare: trimmed, in lower case, and with forward slashes. Reuses
/// the memory of `result`.
void fold(std::string_view reference, std::string& result);
std::string folded(std::string_view reference);

/// `#Locker/Folder/Name`, for a reference made from within `locker`.
std::string absolute(std::string_view locker, std::string_view reference);

/// The locker of an absolute name.
std::string_view locker_of(std::string_view name) noexcept;

/// Takes any `route:` or `point:` from the front of a reference.
std::optional<ComponentKind> take_kind(std::string_view& reference) noexcept;
std::string_view prefix_of(ComponentKind kind) noexcept;

/// Why this cannot be the name of a component, or of a locker or target, which have no folders.
std::optional<std::string> flaw_in_path(std::string_view path);
std::optional<std::string> flaw_in_word(std::string_view word);

}  // namespace segue::names
