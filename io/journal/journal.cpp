#include "io/journal/journal.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <algorithm>
#include <future>
#include <utility>

#include <segue/text.hpp>

#include "io/journal/backup.hpp"
#include "io/journal/tuning.hpp"
#include "kernel/routing/component.hpp"
#include "kernel/runtime/cpus.hpp"

namespace segue::journal {
namespace {

std::uint64_t choose_segment_bytes(Folder& folder, const Options& options) {
  return std::clamp(std::min(folder.space().total / 32, options.history_bytes / 8),
                    tuning::least_segment_bytes, tuning::most_segment_bytes);
}

std::size_t room_for(const Page& page) noexcept {
  return page.content_bytes + ((page.notes.size() + page.sightings.size()) * tuning::note_bytes);
}

}  // namespace

OpenStore store(std::filesystem::path directory, Options options) {
  return [directory = std::move(directory), options](StoreContext context) {
    return std::make_unique<Journal>(open_folder(directory / folder_name, Claim::create), options,
                                     std::move(context));
  };
}

Journal::Journal(std::unique_ptr<Folder> folder, const Options& options, StoreContext context)
    : context_(std::move(context)),
      folder_(std::move(folder)),
      segment_bytes_(choose_segment_bytes(*folder_, options)),
      clock_(context_.options.clock),
      archive_(*folder_, recover_and_tell(), clock_.wall_ns()),
      parking_(archive_, residents_, context_, clock_),
      scribe_(archive_, residents_, parking_, clock_),
      retention_(archive_, residents_, options, segment_bytes_, context_),
      headroom_(*folder_, retention_, options, context_),
      errors_(archive_.label(errors_name)),
      held_(archive_.label(held_name)) {}

Recovery Journal::recover_and_tell() {
  Recovery recovery = recover(*folder_);
  if (recovery.torn) {
    context_.report(Severity::warning,
                    to_string(*recovery.torn) + "; it was never acknowledged, and is cut off");
  }
  context_.report(Severity::info,
                  text::join("the journal in ", folder_->path_of(""), " holds ",
                             recovery.catalog.size(), " queued, failed or held messages"));
  return recovery;
}

std::vector<Store::StoredQueue> Journal::queues() const {
  const Catalog& catalog = archive_.catalog();
  std::vector<StoredQueue> found;
  for (Label label = 1; label < catalog.next_label(); ++label) {
    const std::uint64_t size = catalog.queue(label).size;
    if (size > 0) found.push_back({label, catalog.name(label), size});
  }
  return found;
}

std::vector<Store::Memory> Journal::memories() const {
  const Catalog& catalog = archive_.catalog();
  std::vector<Memory> found;
  found.reserve(catalog.memories.standings.size() + catalog.memories.sightings.size());
  for (const auto& [label, stored] : catalog.memories.standings) {
    found.push_back(
        {label, catalog.name(label), {static_cast<State>(stored.state), stored.blocker}});
  }
  for (const auto& [label, sightings] : catalog.memories.sightings) {
    found.push_back({label, catalog.name(label), {}, {sightings.begin(), sightings.end()}});
  }
  return found;
}

/// Runs something that writes, unless that has ever failed.
template <class Action>
void Journal::guard(Action action) noexcept {
  if (state_ == StoreState::failed) return;
  try {
    action();
  } catch (...) {
    state_ = StoreState::failed;
    allow({});
    context_.report(Severity::error,
                    "the journal has failed, and nothing more is acknowledged until "
                    "the engine is started again: " +
                        current_exception_text());
    context_.halt_workers();
  }
}

void Journal::start() {
  flush();
  look_at_space();
  publish();
  is_closed_ = false;
  if (context_.options.threads == Threads::pinned) thread_ = std::thread([this] { run(); });
}

void Journal::submit(std::span<Page* const> pages) noexcept {
  const Page& last = *pages.back();
  const bool can_wait =
      pages.size() == 1 && !last.is_awaited && last.requests.empty() && last.recalled.empty();
  const std::int64_t time_ns = can_wait ? last.notes.back().time_ns : 0;
  for (Page* page : pages) submitted_.add(*page);
  // Both this and run() store and then load, all in sequence, so one of them sees the other.
  if (!can_wait || time_ns >= will_look_at_ns_) mailbox_.bell().ring();
}

void Journal::run() {
  pthread_setname_np(pthread_self(), "segue-journal");
  prctl(PR_SET_TIMERSLACK, std::chrono::nanoseconds(tuning::timer_slack).count());
  run_on(context_.cpus);
  Doorbell& bell = mailbox_.bell();
  while (!is_closed_) {
    if (step() > 0) continue;
    const bool is_soon = clock_.last() < company_until_;
    will_look_at_ns_ =
        is_soon ? clock_.wall_ns() + clock_.duration(company_until_ - clock_.last()).count() : 0;
    bell.announce(Doorbell::Ringers::fenced);
    if (step() == 0) {
      const Ticks until = is_soon || clock_.last() < company_until_ ? company_until_ : next_tidy_;
      bell.block(std::max(clock_.duration(until - clock_.last()), std::chrono::nanoseconds(0)));
    }
    bell.retract();
  }
}

// A simulated disk runs the workers from within a flush, as threads would.
std::size_t Journal::poll() {
  if (is_closed_ || std::exchange(is_polling_, true)) return 0;
  const std::size_t work = step();
  is_polling_ = false;
  return work;
}

std::size_t Journal::step() {
  const Ticks start = clock_.now();
  std::size_t work = state_ != StoreState::failed ? 1 : 0;  // Failing gives the workers some.
  guard([&] {
    std::size_t done = take_pages();
    if (unflushed_notes_ < tuning::most_stalled_notes || !is_stalled_) {
      done += answer();
    }
    if (should_flush()) {
      flush();
      done += 1 + answer();
    }
    if (clock_.last() >= next_tidy_) done += tidy() + take_pages();
    work = done;
  });
  if (state_ == StoreState::failed) next_tidy_ = clock_.last() + clock_.ticks(poll_interval);
  if (work > 0) busy_ns_.add(clock_.ns(clock_.now() - start));
  return work + mailbox_.run();
}

// Pages that are not yet taken will need room that still shows as free.
std::size_t Journal::answer() {
  using enum Parking::Routes;
  const bool is_working = state_ == StoreState::working;
  const bool must_wait = state_ == StoreState::out_of_space ||
                         untaken_bytes_ > (is_working ? tuning::refills_ahead * route_bytes() : 0);
  return parking_.answer(must_wait ? none : is_working ? all : one, route_bytes());
}

std::size_t Journal::take_pages() {
  const std::size_t before = unflushed_.size();
  submitted_.take_all([this](Page& page) {
    if (page.track == Track::exit) return take(page);
    untaken_bytes_ += room_for(page);
    untaken_.push(&page);
  });
  const std::size_t limit = std::min(tuning::batch_bytes, segment_bytes_ / 16);
  for (std::size_t bytes = 0; !untaken_.empty() && bytes < limit && !is_stalled_;) {
    const Page& page = *untaken_.front();
    bytes += room_for(page);
    if (!page.notes.empty() && !has_room_for(bytes)) break;
    untaken_bytes_ -= room_for(page);
    take(*untaken_.pop());
  }
  scribe_.settle();
  return unflushed_.size() - before;
}

void Journal::take(Page& page) {
  scribe_.take(page);
  is_awaited_ |= page.is_awaited;
  unflushed_notes_ += page.notes.size();
  unflushed_.push_back(&page);
}

// A page that is written down must be flushed before anything after it can be. So one that may not
// fit is left alone, and deliveries can still be recorded.
bool Journal::has_room_for(std::size_t bytes) {
  const Log& log = archive_.log();
  const std::uint64_t end =
      log.pending().offset() + (log.pending().empty() ? 0 : log.pending().size()) + bytes;
  const std::uint64_t file_size = log.segments().rbegin()->second;
  const bool is_held = !headroom_.can_spare(end - std::min(end, file_size));
  if (is_held && !std::exchange(is_holding_, true)) next_tidy_ = clock_.last();
  is_holding_ = is_held;
  return !is_held;
}

bool Journal::should_flush() const noexcept {
  if (is_stalled_ || (unflushed_.empty() && archive_.log().pending().empty())) return false;
  // Without a thread, nothing would come back to it in time.
  return is_awaited_ || clock_.last() >= company_until_ ||
         context_.options.threads == Threads::none;
}

void Journal::flush() {
  Log& log = archive_.log();
  const bool is_low = state_ != StoreState::working;
  const std::uint64_t size_before = log.segments().rbegin()->second;
  const std::size_t zeros = is_low ? 0 : std::min(tuning::zeros_ahead_bytes, segment_bytes_ / 2);
  const std::uint64_t flushes_before = log.flushes();
  const Ticks start = clock_.now();
  is_stalled_ = !log.flush(clock_.wall_ns(), zeros) &&
                !(headroom_.give_up_ballast() && log.flush(clock_.wall_ns()));
  if (is_stalled_) return look_at_space();

  if (log.flushes() > flushes_before) flush_ns_.record(clock_.ns(clock_.now() - start));
  publish();
  for (Page* page : unflushed_) {
    Returns& returns = *page->returns;
    returns.flushed.add(*page);
    returns.bell.ring();
  }
  unflushed_.clear();
  unflushed_notes_ = 0;
  is_awaited_ = false;
  company_until_ =
      clock_.now() + clock_.ticks(is_low ? tuning::company_time_when_low : tuning::company_time);

  if (log.segments().rbegin()->second == size_before) return;
  if (retention_.is_segment_full() && archive_.roll(clock_.wall_ns())) next_tidy_ = clock_.last();
  look_at_space();
}

void Journal::look_at_space() {
  headroom_.look(clock_.wall_ns());
  state_ = is_stalled_ ? StoreState::out_of_space : headroom_.state();
  Allowance allowed = headroom_.allowance();
  if (is_stalled_) allowed.unflushed_bytes = 0;
  const bool has_grown = allowed.unflushed_bytes > allowance();
  allow(allowed);
  if (has_grown) context_.wake_workers();
}

/// Returns 1 if there may be more to do at once.
std::size_t Journal::tidy() {
  // What no entry needs is known only while all records are safe.
  if (is_stalled_ || !archive_.log().pending().empty()) flush();
  const bool has_more = retention_.tidy(clock_.wall_ns());
  look_at_space();
  parking_.tidy();
  archive_.log().note_reach();
  publish();
  next_tidy_ = clock_.last() + (has_more ? 0 : clock_.ticks(poll_interval));
  return has_more ? 1 : 0;
}

void Journal::publish() {
  const Catalog& catalog = archive_.catalog();
  failed_.set(catalog.queue(errors_).size);
  held_count_.set(catalog.queue(held_).size);
  waiting_.set(catalog.size() - failed_.value() - held_count_.value());
  bytes_.set(archive_.log().bytes());
  flushes_.set(archive_.log().flushes());
}

StoreStatus Journal::status() const {
  return {state_,         waiting_.value(), failed_.value(),      held_count_.value(),
          bytes_.value(), flushes_.value(), flush_ns_.snapshot(), busy_ns_.value()};
}

void Journal::call(const std::function<void()>& job) {
  const auto task = std::make_shared<std::packaged_task<void()>>(job);
  std::future<void> outcome = task->get_future();
  const std::scoped_lock lock(thread_mutex_);
  thread_.joinable() ? mailbox_.post([task] { (*task)(); }) : (*task)();
  outcome.get();
}

std::uint64_t Journal::end(Label queue) {
  std::uint64_t position = 0;
  call([&] {
    guard([this] {  // What a worker has told of must be found.
      while (!is_closed_ && take_pages() > 0 && !untaken_.empty()) {
      }
    });
    position = archive_.catalog().queue(queue).next_position;
  });
  return position;
}

std::vector<QueuedMessage> Journal::read(Label queue, Shelf::Cursor& cursor) {
  std::vector<QueuedMessage> copies;
  call([&] { copies = parking_.read(queue, cursor); });
  return copies;
}

void Journal::backup(const std::filesystem::path& directory) {
  std::map<Segment, std::uint64_t> sizes;
  call([&] {
    retention_.pin();
    sizes = archive_.log().segments();
    sizes.rbegin()->second = archive_.log().pending().offset();
  });
  try {
    copy_segments(*folder_, sizes, {sizes.rbegin()->first, sizes.rbegin()->second}, directory);
  } catch (...) {
    call([this] { retention_.unpin(); });
    throw;
  }
  call([this] { retention_.unpin(); });
}

void Journal::close() noexcept {
  const auto last_job = [this] {
    if (!std::exchange(is_closed_, true)) guard([this] { finish(); });
  };
  const std::scoped_lock lock(thread_mutex_);
  if (!thread_.joinable()) return last_job();
  mailbox_.post(last_job);
  thread_.join();
}

void Journal::finish() {
  for (int idle_rounds = 0; idle_rounds < 2;) {  // One may only have made room.
    idle_rounds = take_pages() > 0 ? 0 : idle_rounds + 1;
    flush();
    if (!untaken_.empty()) look_at_space();
  }
  if (is_stalled_) {
    throw std::runtime_error("the disk is full, so the last deliveries may be repeated");
  }
  if (!untaken_.empty()) {
    context_.report(Severity::warning,
                    "the disk is full, so the last steps were not recorded: routes will take "
                    "those again, and messages that had just come in were not acknowledged");
  }
  archive_.log().trim();
  archive_.log().note_reach();
  folder_->flush();
  publish();
}

}  // namespace segue::journal
