#include "kernel/message/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace segue {
namespace {

using detail::cache_line;

/// Large classes get fewer blocks to a slab, to stay near this size.
constexpr std::size_t slab_target_bytes = std::size_t{256} << 10;

/// A pool smaller than this is never trimmed.
constexpr std::size_t trim_floor_bytes = std::size_t{16} << 20;

/// The classes that envelopes, lineage records and a few properties use.
constexpr std::size_t overhead_bytes = 4 * cache_line;

constexpr std::size_t slots_in(std::size_t size_class) noexcept {
  return std::min<std::size_t>(slab_target_bytes / size_classes::bytes[size_class],
                               Pool::most_slots);
}

constexpr std::uint64_t all_bits(std::size_t size_class) noexcept {
  return ~std::uint64_t{0} >> (Pool::most_slots - slots_in(size_class));
}

constexpr std::size_t slab_bytes(std::size_t size_class) noexcept {
  return cache_line + (slots_in(size_class) * size_classes::bytes[size_class]);
}

/// Stands before a loose block.
struct alignas(cache_line) LooseHeader {
  std::pmr::memory_resource* memory;
  std::size_t bytes;
};

}  // namespace

/// Stands before its blocks.
struct alignas(cache_line) Pool::Slab {
  Pool* pool;
  std::size_t size_class;
  std::atomic<std::uint64_t> free_bits;
  Slab* next = nullptr;
  bool reserved = false;
  bool locked = false;

  void destroy() noexcept {
    const std::size_t bytes = slab_bytes(size_class);
    if (locked) munlock(this, bytes);
    pool->slab_bytes_ -= bytes;
    pool->memory_->deallocate(this, bytes, cache_line);
  }
};

Pool::Owner Pool::open(std::pmr::memory_resource* memory, const Reserve& reserve) {
  Owner pool(new Pool(memory));
  for (std::size_t bytes = cache_line; bytes <= overhead_bytes; bytes += cache_line) {
    pool->set_aside(reserve.messages, bytes, reserve.paging);
  }
  const std::size_t message_bytes = sizeof(detail::Envelope) + reserve.body_bytes;
  if (message_bytes <= size_classes::largest) {
    pool->set_aside(reserve.messages, message_bytes, reserve.paging);
  }
  return pool;
}

void Pool::Close::operator()(Pool* pool) const noexcept {
  pool->flush();
  for (Shelf& shelf : pool->shelves_) give_back(std::exchange(shelf.stock, {}));
  pool->trim(Reserved::free);
  pool->trim_ticket_.store(true, std::memory_order_release);  // Pairs with give_back().
  pool->drop_claims(1);
}

void Pool::flush() noexcept {
  for (Shelf& shelf : shelves_) give_back(std::exchange(shelf.gathered, {}));
}

Pool::Place Pool::take_loose(Pool* pool, std::size_t bytes) {
  auto* memory = pool != nullptr ? pool->memory_ : std::pmr::new_delete_resource();
  const std::size_t total = sizeof(LooseHeader) + bytes;
  auto* header =
      new (memory->allocate(total, cache_line)) LooseHeader{.memory = memory, .bytes = total};
  return {.address = header + 1, .size_class = loose, .slot = 0};
}

void Pool::free_alone(detail::Block* block) noexcept {
  if (block->size_class == loose) {
    LooseHeader* header = reinterpret_cast<LooseHeader*>(block) - 1;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it was allocated with the block
    header->memory->deallocate(header, header->bytes, cache_line);
  } else {
    give_back(locate(block));
  }
}

void Pool::give_back(Blocks blocks) noexcept {
  if (blocks.bits == 0) return;
  Slab* slab = reinterpret_cast<Slab*>(blocks.first) - 1;
  Pool* pool = slab->pool;
  // Pairs with the exchange in restock(), in both directions: that is done with `next` by now.
  const std::size_t size_class = slab->size_class;
  const std::uint64_t all = all_bits(size_class);
  const std::uint64_t before = slab->free_bits.fetch_or(blocks.bits, std::memory_order_acq_rel);
  if (before == 0) {
    std::atomic<Slab*>& top = pool->returned_[size_class];
    slab->next = top.load(std::memory_order_relaxed);
    // Pairs with the exchanges in restock() and trim().
    while (!top.compare_exchange_weak(slab->next, slab, std::memory_order_release,
                                      std::memory_order_relaxed)) {
    }
  }
  if ((before | blocks.bits) == all && pool->trim_ticket_.load(std::memory_order_relaxed) &&
      pool->trim_ticket_.exchange(false, std::memory_order_acquire)) {
    // A trim visits every slab that has a free block, so it waits until it would free an eighth.
    std::size_t& would_stay = pool->bytes_after_trim_;
    would_stay -= std::min(would_stay, slab_bytes(size_class));
    if (would_stay <= pool->slab_bytes_ / 8 * 7) pool->trim(Reserved::free);
    pool->trim_ticket_.store(true, std::memory_order_release);
  }
  pool->drop_claims(static_cast<std::size_t>(std::popcount(blocks.bits)));
}

void Pool::restock(std::size_t size_class) {
  Shelf& shelf = shelves_[size_class];
  find_spare(size_class);
  Slab* slab = std::exchange(shelf.spare, shelf.spare->next);
  shelf.stock = {.first = first_block(slab),
                 .bits = slab->free_bits.exchange(0, std::memory_order_acq_rel)};
  claims_.fetch_add(static_cast<std::size_t>(std::popcount(shelf.stock.bits)),
                    std::memory_order_relaxed);
  if (size_class < size_classes::exact) {  // So that prefetching knows what comes next.
    find_spare(size_class);
    detail::prefetch_to_write(shelf.spare);
  }
}

bool Pool::try_restock(std::size_t size_class) noexcept {
  try {
    restock(size_class);
    return true;
  } catch (...) {
    return false;  // Whoever needs the block will be told.
  }
}

void Pool::find_spare(std::size_t size_class) {
  Shelf& shelf = shelves_[size_class];
  if (shelf.spare != nullptr) return;
  shelf.spare = returned_[size_class].exchange(nullptr, std::memory_order_acquire);
  if (shelf.spare != nullptr) return;
  // Slabs serve one size each, so traffic that changes its size would strand the old ones.
  if (slab_bytes_ > std::max(2 * bytes_after_trim_, trim_floor_bytes)) trim(Reserved::keep);
  if (shelf.spare == nullptr) add_slab(size_class);
}

Pool::Slab* Pool::add_slab(std::size_t size_class) {
  Slab*& spare = shelves_[size_class].spare;
  spare = new (memory_->allocate(slab_bytes(size_class), cache_line)) Slab{
      .pool = this, .size_class = size_class, .free_bits = all_bits(size_class), .next = spare};
  slab_bytes_ += slab_bytes(size_class);
  return spare;
}

void Pool::set_aside(std::size_t blocks, std::size_t bytes, Paging paging) {
  if (blocks == 0) return;
  const std::size_t size_class = size_classes::of(bytes);
  // Two slabs more: the next to be used, and the one that a freeing thread is still gathering.
  for (std::size_t held = 0; held < blocks + (2 * slots_in(size_class));
       held += slots_in(size_class)) {
    Slab* slab = add_slab(size_class);
    slab->reserved = true;
    std::memset(static_cast<void*>(slab + 1), 0, slab_bytes(size_class) - sizeof(Slab));
    slab->locked = paging == Paging::locked;
    if (slab->locked && mlock(slab, slab_bytes(size_class)) != 0) {
      throw std::system_error(errno, std::generic_category(),
                              "cannot lock the reserved memory; is `ulimit -l` high enough?");
    }
  }
}

// Frees the slabs that have all their blocks back.
void Pool::trim(Reserved reserved) noexcept {
  for (std::size_t size_class = 0; size_class < size_classes::count; ++size_class) {
    Shelf& shelf = shelves_[size_class];
    for (Slab* list : {std::exchange(shelf.spare, nullptr),
                       returned_[size_class].exchange(nullptr, std::memory_order_acquire)}) {
      while (list != nullptr) {
        Slab* slab = std::exchange(list, list->next);
        const bool unused = slab->free_bits.load(std::memory_order_acquire) == all_bits(size_class);
        if (unused && (reserved == Reserved::free || !slab->reserved)) {
          if (shelf.stock.first == first_block(slab)) shelf.stock = {};
          slab->destroy();
        } else {
          slab->next = std::exchange(shelf.spare, slab);
        }
      }
    }
  }
  bytes_after_trim_ = slab_bytes_;
}

void Pool::drop_claims(std::size_t claims) noexcept {
  // Whoever drops the last claim acquires what all the others released.
  if (claims_.fetch_sub(claims, std::memory_order_acq_rel) != claims) return;
  trim(Reserved::free);
  delete this;
}

}  // namespace segue
