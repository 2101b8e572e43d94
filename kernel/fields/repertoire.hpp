#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "kernel/fields/definition.hpp"

namespace segue {

/// The definitions of one locker, each under the mark that a message parsed with it carries in the
/// property `parsed_with`.
using Catalogue = std::map<std::string, Definition, std::less<>>;
using Marked = Catalogue::value_type;

/// Stands before the mark of a message whose body has been replaced.
inline constexpr char doubted = '?';

inline void put_mark(Message& message, const Marked& definition) {
  if (message.get(parsed_with) != definition.first) message.set(parsed_with, definition.first);
}

/// The definitions that the messages of one route can have. It is only read once it is filled in.
class detail::Repertoire {
 public:
  Repertoire() = default;

  /// Outside a route, where messages neither get nor keep a mark.
  explicit Repertoire(const std::vector<Definition>& definitions);

  /// `may_inherit` says whether other routes of the locker can send it messages.
  Repertoire(std::shared_ptr<const Catalogue> catalogue, std::vector<const Marked*> own,
             bool may_inherit);

  [[nodiscard]] bool marks() const noexcept { return marks_; }

  /// The one that the message was parsed with in this locker, or else the first that matches.
  /// Throws if there is none.
  [[nodiscard]] const Marked& choose(const Message& message) const;
  [[nodiscard]] const Marked* first_match(const Message& message) const;

  /// Throws `std::invalid_argument` if the field means nothing to any of them.
  void compile(FieldState& field) const;

 private:
  [[nodiscard]] std::vector<const DefinitionState*> candidates() const;
  [[nodiscard]] const Marked* find_kept(const Message& message) const;
  [[nodiscard]] std::string list_own() const;

  std::shared_ptr<const Catalogue> catalogue_;
  std::vector<const Marked*> own_;
  bool marks_ = false;
  bool may_inherit_ = false;
};

}  // namespace segue
