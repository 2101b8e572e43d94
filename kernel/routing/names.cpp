#include "kernel/routing/names.hpp"

#include <algorithm>

#include <segue/text.hpp>

namespace segue::names {
namespace {

constexpr std::size_t longest = 1024;

}  // namespace

void fold(std::string_view reference, std::string& result) {
  result = text::trim(reference);
  for (char& letter : result) letter = letter == '\\' ? '/' : text::lower(letter);
}

std::string folded(std::string_view reference) {
  std::string result;
  fold(reference, result);
  return result;
}

std::string absolute(std::string_view locker, std::string_view reference) {
  std::string path(text::trim(reference));
  std::ranges::replace(path, '\\', '/');
  return path.starts_with('#') ? path : "#" + std::string(text::trim(locker)) + "/" + path;
}

std::string_view locker_of(std::string_view name) noexcept {
  return name.empty() ? name : name.substr(1, name.find('/') - 1);
}

std::string_view prefix_of(ComponentKind kind) noexcept {
  return kind == ComponentKind::route ? "route:" : "point:";
}

std::optional<ComponentKind> take_kind(std::string_view& reference) noexcept {
  for (const ComponentKind kind : {ComponentKind::point, ComponentKind::route}) {
    if (!reference.starts_with(prefix_of(kind))) continue;
    reference.remove_prefix(prefix_of(kind).size());
    return kind;
  }
  return std::nullopt;
}

std::optional<std::string> flaw_in_path(std::string_view path) {
  const std::string name = folded(path);
  if (name.empty()) return "is empty";
  if (name.size() > longest) return text::join("is longer than ", longest, " bytes");
  if (name.starts_with('#') || name.starts_with('@')) return "must not begin with # or @";
  if (("/" + name + "/").contains("//")) return "has an empty part beside a slash";
  if (text::printable(name) != name) return "holds a control character";
  return std::nullopt;
}

std::optional<std::string> flaw_in_word(std::string_view word) {
  if (word.find_first_of("/\\") != std::string_view::npos) return "must not hold a slash";
  return flaw_in_path(word);
}

}  // namespace segue::names
