#pragma once

#include <cstddef>
#include <cstdint>

#include "io/journal/disk.hpp"
#include "io/journal/retention.hpp"
#include "kernel/store/store.hpp"

namespace segue::journal {

/// Watches the free space. As it runs short, history goes first, then inputs pause, and then
/// routes. What is left, and last the ballast, is for the records that let outputs drain.
class Headroom {
 public:
  Headroom(Folder& folder, Retention& retention, const Options& options,
           const StoreContext& context);

  /// Whether this much may be written for anything but those records. If not, `look` tries to make
  /// room for it.
  bool can_spare(std::uint64_t bytes);

  /// A write has found no room. Returns whether it is worth trying again at once.
  bool give_up_ballast();

  void look(std::int64_t now_ns);

  /// As of the last look.
  [[nodiscard]] StoreState state() const noexcept { return state_; }
  [[nodiscard]] Store::Allowance allowance() const noexcept;

 private:
  [[nodiscard]] bool fits(std::uint64_t bytes) const noexcept {
    return has_ballast_ && free_ >= kept_free_ + bytes;
  }
  void measure();
  void tell(StoreState before) const;

  Folder& folder_;
  Retention& retention_;
  const StoreContext& context_;
  const std::uint64_t min_free_;
  const std::uint64_t resume_mark_;
  const std::uint64_t kept_free_;
  const std::uint64_t ballast_bytes_;
  std::uint64_t free_ = 0;
  std::uint64_t refused_bytes_ = 0;
  StoreState state_ = StoreState::working;
  bool has_ballast_;
  bool has_sacrificed_ = false;
};

}  // namespace segue::journal
