#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <segue/history.hpp>

/// What a message can be found by. The index keeps only hashes, so it is small and has no patient
/// data in the clear.
namespace segue::history {

/// For a body that is not in the set that it should be in. A guess can only help to find it.
inline constexpr std::string_view likeliest_charset = "ISO-8859-1";

/// UTF-8 in lower case. Reuses the memory of `folded`.
void fold(std::string_view text, std::string& folded);

using Term = std::uint64_t;
using Terms = std::vector<Term>;

/// Each ignores letter case, and white space at the ends.
namespace term {

Term locker(std::string_view name);
Term component(ComponentKind kind, std::string_view name);
Term state(Event state);
Term value(std::string_view value);
Term property(std::string_view name, std::string_view value);

}  // namespace term

/// The values of the fields that `Query::value` names, if the body is HL7.
Terms terms_of_body(std::string_view body, std::string_view assumed_charset);

}  // namespace segue::history
