#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <segue/filters.hpp>
#include <segue/hl7.hpp>

/// Filters for HL7. One that is given impossible options throws `std::invalid_argument`.
///
/// Any thread may make one. It runs on the workers, perhaps on several at once.
namespace segue::hl7 {

/// Makes a part of each message, in order and byte for byte, and drops a batch that has none. It
/// fails a body whose envelopes do not close, or whose BTS-1 or FTS-1 is not the true count.
std::unique_ptr<Filter> split();

enum class Envelopes : std::uint8_t { batch, file_and_batch };

/// Joins messages between BHS and BTS, which have the delimiters and addresses of the first.
std::unique_ptr<Filter> batch(Envelopes envelopes = Envelopes::file_and_batch,
                              BatchLimits limits = {});

struct AckOptions {
  /// By default AE for a message that has `error_cause`, and otherwise AA.
  std::optional<AckCode> code{};

  /// For MSA-3, and from version 2.5 for the ERR segment of a refusal.
  Subject text{};
};

/// Puts an acknowledgement of the message in its place, for an in-out point to send. One with no
/// usable header gets AR.
std::unique_ptr<Filter> acknowledge(AckOptions options = {});

}  // namespace segue::hl7
