#include <segue/history.hpp>

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include "io/history/indexer.hpp"
#include "io/history/view.hpp"

namespace segue::history {
namespace {

using namespace std::chrono_literals;

/// The journal says how far it has come four times a second.
constexpr auto look_interval = 250ms;
constexpr auto retry_interval = 5s;

bool is_missing_file(const std::exception& error) noexcept {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr && failure->code() == std::errc::no_such_file_or_directory;
}

WallTime wall_now() noexcept { return std::chrono::system_clock::now(); }

}  // namespace

class Index::Keeper {
 public:
  Keeper(const std::filesystem::path& data_dir, Options options)
      : options_(std::move(options)),
        file_(data_dir / "index" / "history.sqlite"),
        folder_(journal::open_folder(data_dir / journal::folder_name, journal::Claim::look)) {
    guard([this] { open(); });
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  template <class Question>
  auto ask(const Lockers& lockers, Question question) {
    try {
      std::unique_lock opening(making_);
      View view(file_, *folder_, lockers);
      opening.unlock();
      return question(view);
    } catch (const sqlite::Error& error) {
      if (error.is_damage()) must_rebuild_ = true;
      throw;
    }
  }

  Lag lag() {
    const auto [progress, complete_at] = [this] {
      const std::scoped_lock lock(mutex_);
      return std::pair(progress_, complete_at_);
    }();
    const std::uint64_t bytes = bytes_after(progress, extents_of(*folder_));
    return {bytes > 0 ? std::max(wall_now() - complete_at, 0ns) : 0ns, bytes};
  }

 private:
  void run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "segue-index");
    const sched_param none{};
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &none);
    std::mutex unshared;
    std::unique_lock lock(unshared);
    std::condition_variable_any only_stop;
    while (!stop.stop_requested()) {
      bool has_more = false;
      const bool is_well = guard([&] { has_more = work(); });
      if (has_more) continue;
      only_stop.wait_for(lock, stop, is_well ? look_interval : retry_interval,
                         [] { return false; });
    }
  }

  template <class Action>
  bool guard(Action action) {
    try {
      action();
      last_trouble_.clear();
      return true;
    } catch (const std::exception& error) {
      indexer_.reset();
      if (is_missing_file(error)) return true;  // Retention has taken a segment that it had listed.
      const auto* refusal = dynamic_cast<const sqlite::Error*>(&error);
      // On a full disk it cannot even shrink, and the journal needs the room.
      if (refusal != nullptr && (refusal->is_damage() || refusal->is_full())) must_rebuild_ = true;
      if (std::exchange(last_trouble_, error.what()) != error.what()) {
        options_.on_event({.severity = Severity::warning,
                           .text = "the search index is held up: " + last_trouble_});
      }
      return false;
    }
  }

  void open() {
    if (!must_rebuild_.exchange(false) && exists(file_)) {
      indexer_.emplace(file_, *folder_);
      if (!indexer_->fits(extents_of(*folder_))) indexer_.reset();
    }
    if (!indexer_) {
      const std::scoped_lock lock(making_);
      remove_all(file_.parent_path());
      create_directory(file_.parent_path());
      permissions(file_.parent_path(), std::filesystem::perms::owner_all);
      indexer_.emplace(file_, *folder_);
    }
    publish();
  }

  bool work() {
    if (must_rebuild_ || !exists(file_)) indexer_.reset();
    if (!indexer_) open();
    const WallTime start = wall_now();
    const Extents extents = extents_of(*folder_);
    if (extents.empty()) return false;
    const bool may_grow = options_.may_grow();
    const bool has_read = may_grow && indexer_->read_on(extents);
    const bool has_all = bytes_after(indexer_->progress(), extents) == 0;
    if (has_all) caught_up_at_ = start;
    publish();
    const bool may_forget = has_all || !may_grow || indexer_->has_read_past_loss(extents);
    return (may_forget && indexer_->forget_one(extents)) || (has_read && !has_all);
  }

  void publish() {
    const std::scoped_lock lock(mutex_);
    progress_ = indexer_->progress();
    const WallTime last_batch{std::chrono::nanoseconds(progress_.last.time_ns)};
    if (progress_.segment != 0) complete_at_ = std::max(last_batch, caught_up_at_);
  }

  const Options options_;
  const std::filesystem::path file_;
  const std::unique_ptr<journal::Folder> folder_;
  std::atomic<bool> must_rebuild_ = false;
  std::mutex making_;  // A file that is only half made would be taken for a damaged one.

  std::mutex mutex_;  // For the next two.
  Progress progress_;
  WallTime complete_at_ = wall_now();  // All that was flushed by then is indexed.

  // For the thread.
  std::optional<Indexer> indexer_;
  WallTime caught_up_at_;
  std::string last_trouble_;
  std::jthread thread_;
};

Index::Index(const std::filesystem::path& data_dir, Options options)
    : keeper_(std::make_unique<Keeper>(data_dir, std::move(options))) {}

Index::~Index() = default;

Matches Index::search(const Query& query) const {
  return keeper_->ask(query.lockers, [&](View& view) { return history::search(view, query); });
}

Path Index::path(MessageId id, const Lockers& lockers) const {
  return keeper_->ask(lockers, [&](View& view) { return trace_path(view, id); });
}

std::optional<Content> Index::content(MessageId id, std::size_t step,
                                      const Lockers& lockers) const {
  return keeper_->ask(lockers, [&](View& view) { return read_content(view, id, step); });
}

Lag Index::lag() const { return keeper_->lag(); }

}  // namespace segue::history
