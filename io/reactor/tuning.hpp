#pragma once

#include <cstddef>

/// The tuning constants of sockets, each with its reason.
namespace segue::io::tuning {

/// One receive. Large enough that the kernel's cost for each call is lost in the copying.
inline constexpr std::size_t receive_bytes = std::size_t{128} << 10;

/// Buffers that io_uring may fill before the worker has looked. A short message takes a whole one.
inline constexpr unsigned receive_buffers = 64;

/// Bytes that one poll reads (on epoll, from each socket), so that they are still in the cache
/// when sent on.
inline constexpr std::size_t reap_bytes = std::size_t{256} << 10;

/// A body of this size is sent from where it lies. A smaller one is cheaper to copy.
inline constexpr std::size_t gather_bytes = std::size_t{2} << 10;

/// A connection takes on no more while this much waits for its socket.
inline constexpr std::size_t unsent_bytes = std::size_t{512} << 10;

/// A connection's buffers are freed when they empty, if they have grown past these. Inputs, which
/// are many, hardly send.
inline constexpr std::size_t kept_send_bytes = std::size_t{2} << 20;
inline constexpr std::size_t kept_receive_bytes = std::size_t{64} << 10;

inline constexpr unsigned submission_slots = 256;

/// An overflow ends multishot requests on some kernels, so there is ample room.
inline constexpr unsigned completion_slots = 4096;

}  // namespace segue::io::tuning
