#include "io/journal/headroom.hpp"

#include <algorithm>
#include <utility>

#include <segue/text.hpp>

#include "io/journal/tuning.hpp"

namespace segue::journal {
namespace {

constexpr const char* ballast_name = "ballast";

}  // namespace

Headroom::Headroom(Folder& folder, Retention& retention, const Options& options,
                   const StoreContext& context)
    : folder_(folder),
      retention_(retention),
      context_(context),
      min_free_(options.min_free_bytes.value_or(
          std::min(tuning::min_free_bytes, folder.space().total / 8))),
      resume_mark_(min_free_ + (min_free_ / 8)),
      kept_free_(std::min(min_free_, tuning::min_free_bytes) / 4),
      ballast_bytes_(round_up(std::clamp(kept_free_, 8 * block_bytes, tuning::ballast_bytes))),
      has_ballast_(folder.list()[ballast_name] >= ballast_bytes_) {}

bool Headroom::can_spare(std::uint64_t bytes) {
  if (bytes > 0) free_ = folder_.space().free;
  refused_bytes_ = bytes == 0 || fits(bytes) ? 0 : bytes;
  return refused_bytes_ == 0;
}

bool Headroom::give_up_ballast() {
  folder_.remove(ballast_name);
  return std::exchange(has_ballast_, false);
}

// A quota does not show in the free space. So only finding room for twice the ballast proves that
// a shortage is over.
void Headroom::measure() {
  free_ = folder_.space().free;
  if (has_ballast_ || free_ < std::max(kept_free_, ballast_bytes_) + ballast_bytes_) return;
  try {
    const std::unique_ptr<File> file = folder_.open(ballast_name, Folder::Access::replace);
    file->allocate(2 * ballast_bytes_);
    file->truncate(ballast_bytes_);
    has_ballast_ = true;
  } catch (const std::system_error& error) {
    folder_.remove(ballast_name);
    has_ballast_ = !is_shortage(error);  // Not every file system can allocate.
  }
  free_ = folder_.space().free;
}

void Headroom::look(std::int64_t now_ns) {
  for (measure();
       (free_ < resume_mark_ || !fits(refused_bytes_)) && retention_.sacrifice(now_ns, free_);
       measure()) {
    if (!std::exchange(has_sacrificed_, true)) {
      context_.report(Severity::warning,
                      "history is being deleted early, as the disk is nearly full");
    }
  }
  const StoreState before = state_;
  const bool is_low = free_ < (before == StoreState::working ? min_free_ : resume_mark_);
  state_ = is_low ? StoreState::low_on_space : StoreState::working;
  if (!fits(refused_bytes_)) state_ = StoreState::out_of_space;
  if (state_ != before) tell(before);
}

void Headroom::tell(StoreState before) const {
  const std::string free = text::join(folder_.path_of(""), " has ", text::size(free_), " free");
  if (state_ == StoreState::working) {
    return context_.report(Severity::info, "the disk has room again: " + free + "; inputs resume");
  }
  if (before == StoreState::working) {
    context_.report(Severity::error, text::join("the disk is nearly full: ", free,
                                                "; inputs are paused until it has ",
                                                text::size(resume_mark_), ", and outputs go on"));
  }
  if (state_ == StoreState::out_of_space && refused_bytes_ > min_free_ / 2) {
    context_.report(Severity::warning,
                    text::join("the next messages need ", text::size(refused_bytes_),
                               " on disk, and wait until there is that much to spare"));
  }
}

Store::Allowance Headroom::allowance() const noexcept {
  const std::uint64_t spare = free_ - std::min(free_, kept_free_);
  const std::size_t share = spare / tuning::input_parts / context_.workers;
  return {.unflushed_bytes = state_ == StoreState::working
                                 ? std::clamp<std::size_t>(share, 1, tuning::allowance_bytes)
                                 : 0,
          .message_bytes = std::max(spare + retention_.history_bytes(), min_free_ / 2),
          .route_bytes = (spare / tuning::route_parts) + 1};
}

}  // namespace segue::journal
