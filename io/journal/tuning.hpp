#pragma once

#include <chrono>
#include <cstddef>

/// The tuning constants of the journal, each with its reason.
namespace segue::journal::tuning {

/// Space is freed a segment at a time, and a start reads the last one. A small file system or a
/// short history gets smaller ones.
inline constexpr std::size_t most_segment_bytes = std::size_t{64} << 20;
inline constexpr std::size_t least_segment_bytes = std::size_t{64} << 10;

/// A batch takes no more pages once it has this much. The flush is then lost in the write.
inline constexpr std::size_t batch_bytes = std::size_t{4} << 20;

/// More than the records of one note take, besides its content.
inline constexpr std::size_t note_bytes = 160;

/// What a worker may have waiting for a flush: enough for a slow disk to stream.
inline constexpr std::size_t allowance_bytes = std::size_t{32} << 20;

/// A flush takes half as long again when the file system must also note new blocks. So a small
/// batch that has to grow its file adds this many zeros, for the next ones to write over.
inline constexpr std::size_t zeros_ahead_bytes = std::size_t{256} << 10;

/// How long after a flush the record of a delivery waits to share the next one. Flushed at once, it
/// would stand in the way of a waiting sender's next message.
inline constexpr std::chrono::milliseconds company_time{1};
inline constexpr std::chrono::milliseconds company_time_when_low{100};  ///< Each takes a block.

/// Lets the journal's timeouts ride on the scheduler's tick. Programming a timer of their own, and
/// cancelling it, would add 14 us to each acknowledgement in a virtual machine.
inline constexpr std::chrono::milliseconds timer_slack{4};

/// One read, and how many are kept: bodies, entries and index each move through a file by
/// themselves.
inline constexpr std::size_t read_bytes = std::size_t{256} << 10;
inline constexpr std::size_t kept_reads = 8;

/// Parked messages that stay in memory too, for stages that are about to ask for them.
inline constexpr std::size_t queue_cache_bytes = std::size_t{16} << 20;
inline constexpr std::size_t cache_bytes = std::size_t{64} << 20;
inline constexpr std::chrono::milliseconds cache_time{500};

/// While the disk is full, outputs go on until their unwritten records number this many.
inline constexpr std::size_t most_stalled_notes = 500'000;

/// Routes may multiply what they are given. So inputs may have only one part in so many of the
/// spare room under way, and a route only one in so many in hand. No route gets more while the
/// pages of so many of its refills wait to be written.
inline constexpr std::size_t input_parts = 4;
inline constexpr std::size_t route_parts = 64;
inline constexpr std::size_t refills_ahead = route_parts / input_parts;

/// On a nearly full disk, how long a route waits for one behind it that makes no progress.
inline constexpr std::chrono::seconds route_patience{2};

inline constexpr std::size_t min_free_bytes = std::size_t{256} << 20;

/// A file that is given up when something else fills the disk, so that deliveries can be recorded.
inline constexpr std::size_t ballast_bytes = std::size_t{4} << 20;

/// Families whose shared count of router sends is kept while members are only on disk.
inline constexpr std::size_t remembered_families = 32768;

}  // namespace segue::journal::tuning
