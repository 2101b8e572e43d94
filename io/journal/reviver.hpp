#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

#include "io/journal/archive.hpp"
#include "kernel/message/lineage.hpp"
#include "kernel/runtime/clock.hpp"
#include "kernel/store/store.hpp"

namespace segue::journal {

/// Makes messages from entries.
class Reviver {
 public:
  Reviver(Archive& archive, const StoreContext& context, Clock& clock);

  /// With a count of router sends to itself.
  Message revive(const Archive::Reading& reading) {
    return revive(reading, archive_.read_body(reading.entry));
  }
  QueuedMessage describe(const Archive::Reading& reading, std::string_view body);

  /// Makes a message share its count with the relatives that came through here lately, so that a
  /// loop cannot escape its limit by way of the disk.
  void reunite(const Message& message);

 private:
  Message revive(const Archive::Reading& reading, std::string_view body);

  struct Release {
    void operator()(Lineage* lineage) const noexcept {
      if (let_go(lineage)) Pool::free(lineage);
    }
  };
  using Families = std::unordered_map<MessageId, std::unique_ptr<Lineage, Release>>;

  Archive& archive_;
  Clock& clock_;
  const std::uint16_t input_;
  Pool::Owner pool_;
  Families recent_;
  Families older_;
};

}  // namespace segue::journal
