#pragma once

#include <atomic>
#include <cstdint>

#include <segue/detail/cpu.hpp>

namespace segue::detail {

/// The start of everything that a pool hands out.
struct Block {
  std::atomic<std::uint32_t> references{1};
  std::uint8_t size_class = 0;
  std::uint8_t slot = 0;
};

struct Properties;

/// What a `Message` points to. The bytes that it arrived with follow it in the same block, so a
/// message is one allocation and crosses cores as consecutive lines.
struct Envelope : Block {
  std::uint16_t input = 0;     ///< Whose memory budget pays for it.
  Envelope* next = nullptr;    ///< The link of the one queue that it waits in.
  const char* body = nullptr;  ///< Directly behind this envelope, or behind one that it retains.
  std::uint32_t size = 0;
  std::uint32_t charge = 0;  ///< Bytes taken from the budget.
  std::uint64_t id = 0;
  std::int64_t arrival_ns = 0;  ///< Since the Unix epoch.
  Properties* properties = nullptr;
  std::uint64_t lineage = 0;  ///< The router send count, or a tagged pointer to a shared one.
};
static_assert(sizeof(Envelope) == cache_line);

/// Gives up one reference.
void release(Envelope* envelope) noexcept;

}  // namespace segue::detail
