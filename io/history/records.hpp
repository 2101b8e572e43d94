#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <segue/history.hpp>

#include "io/journal/reader.hpp"

namespace segue::history {

/// The properties of a record that lists some, and any reason behind them.
journal::Fields listed_properties(const journal::RawRecord& record);

/// The engine's note of where a message is to go on, which means nothing once it has.
inline bool is_internal(std::string_view property) noexcept {
  return property == BuiltInKeys::resume;
}

/// Reads what the index points to. Retention may have removed it, or it may be damaged.
class Records {
 public:
  Records(journal::Folder& folder, std::size_t least_read) noexcept : reader_(folder, least_read) {}

  /// Each view lasts until the next call.
  std::optional<std::string_view> body(const journal::Place& place);

  /// Unchecked, so that it need not read the rest.
  std::string_view beginning(const journal::Place& body, std::size_t most);

  std::optional<Properties> properties(const journal::Place& place);
  std::optional<Reason> reason(const journal::Place& place);

 private:
  std::string_view view(const journal::Place& place, std::size_t payload_bytes);
  std::optional<journal::RawRecord> read(const journal::Place& place);

  journal::Reader reader_;
};

std::string_view assumed_charset_in(const Properties& properties) noexcept;

}  // namespace segue::history
