#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <segue/http.hpp>
#include <segue/queue.hpp>

#include "io/reactor/send_queue.hpp"

/// What requests and responses have in common.
namespace segue::http {

/// Whether it may be a method, or the name of a field.
bool is_token(std::string_view text) noexcept;

/// Whether it stays one value of one field.
bool is_one_line(std::string_view text) noexcept;

/// The value of `Authorization`, or an empty one.
std::string authorization(const Credentials& credentials);

std::string_view reason_for(unsigned code) noexcept;
std::string date_of(WallTime time);

/// What a `Retry-After` asks for, up to an hour. Zero if it cannot be read.
std::chrono::nanoseconds delay_of(std::string_view retry_after, WallTime now);

/// Gives a message the type and character set of its new body, from a `Content-Type`.
void set_type(Message& message, std::string_view type);

/// Adds the fields that describe a message, ends the head, and queues both. `fixed_type` goes
/// before the message's own. Returns why that cannot be done, or null.
const char* send(std::string& head, const Message& message, std::string_view fixed_type,
                 io::SendQueue& out);

}  // namespace segue::http
