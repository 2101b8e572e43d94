#include "kernel/message/properties.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <stdexcept>
#include <utility>

namespace segue::properties {
namespace {

/// Room for at least `bytes` of entries. Sizes double, so that adding takes constant time.
Properties* allocate(std::size_t bytes, Pool* pool) {
  if (bytes > max_message_bytes) throw std::length_error("a message's properties exceed 1 GiB");
  const std::size_t total = std::bit_ceil(std::max(sizeof(Properties) + bytes, detail::cache_line));
  auto* block = Pool::make<Properties>(pool, total);
  block->capacity = static_cast<std::uint32_t>(total - sizeof(Properties));
  return block;
}

/// A new block with the entries of `old` that are not `omitted`, and room for `more` bytes.
Properties* rebuild(const Properties* old, std::optional<Key> omitted, std::size_t more,
                    Pool* pool) {
  std::size_t kept = 0;
  for (const Entry& entry : Entries(old)) {
    if (entry.key != omitted) kept += Entry::bytes_for(entry.size);
  }
  if (kept + more == 0) return nullptr;
  Properties* block = allocate(kept + more, pool);
  for (const Entry& entry : Entries(old)) {
    if (entry.key != omitted) append(*block, entry.key, entry.value());
  }
  return block;
}

void write(Properties*& block, Key key, std::string_view value, std::optional<Key> replaced,
           Pool* pool) {
  const std::size_t bytes = Entry::bytes_for(value.size());
  if (block == nullptr) {
    block = allocate(bytes, pool);
    append(*block, key, value);
  } else if (!replaced && can_append(block, value)) {
    append(*block, key, value);
  } else {
    Properties* rebuilt = rebuild(block, replaced, bytes, pool);
    append(*rebuilt, key, value);
    release(std::exchange(block, rebuilt));
  }
}

}  // namespace

void add(Properties*& block, Key key, std::string_view value, Pool* pool) {
  write(block, key, value, std::nullopt, pool);
}

void set(Properties*& block, Key key, std::string_view value, Pool* pool) {
  write(block, key, value, find(block, key) != nullptr ? std::optional(key) : std::nullopt, pool);
}

void erase(Properties*& block, Key key, Pool* pool) {
  if (find(block, key) != nullptr) release(std::exchange(block, rebuild(block, key, 0, pool)));
}

}  // namespace segue::properties
