#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernel/message/envelopes.hpp"

namespace segue {
class Worker;
}

/// What the engine notes of a message in its properties, where it outlasts a queue and a restart.
/// Each call that changes a message brings its charge up to date.
namespace segue::marks {

/// Counts a hop that no router makes. If it is one too many, it returns why.
std::optional<std::string> count_hop(Message& message, Worker& worker);

/// The same for one that an input is about to admit, and so has no charge yet.
std::optional<std::string> count_hop_in(Message& message, Worker& worker);

/// Gives a batch the most hops of any member. Returns whether that is so many that it must go on
/// sharing the count of its relatives.
bool inherit_hops(Envelope& batch, std::span<const Message> members, Worker& worker);

/// Why the message is too old, if it is.
std::optional<std::string> check_age(const Envelope& envelope, std::chrono::nanoseconds max_age,
                                     Worker& worker);

/// An operator sends it on, so its hops and any age that matters count from now.
enum class Age : std::uint8_t { ignored, limited };
void renew(Message& message, Age age, Worker& worker);

void trace(Message& message, std::string_view place, Worker& worker);

}  // namespace segue::marks
