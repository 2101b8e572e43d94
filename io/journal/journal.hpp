#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <thread>
#include <vector>

#include <segue/perf/counter.hpp>
#include <segue/perf/histogram.hpp>

#include "io/journal/headroom.hpp"
#include "io/journal/scribe.hpp"
#include "kernel/runtime/fifo.hpp"
#include "kernel/runtime/mailbox.hpp"
#include "kernel/store/store.hpp"

namespace segue::journal {

/// The store on disk. One thread does all its work: it turns the pages that have gathered into a
/// batch, flushes that, and returns them. Meanwhile the next ones gather, so the batches grow with
/// the load and no timer is needed.
class Journal final : public Store {
 public:
  Journal(std::unique_ptr<Folder> folder, const Options& options, StoreContext context);
  ~Journal() override { close(); }

  Label label(std::string_view name) override { return archive_.label(name); }
  [[nodiscard]] std::vector<StoredQueue> queues() const override;
  [[nodiscard]] std::vector<Memory> memories() const override;
  [[nodiscard]] MessageId highest_id() const override { return archive_.catalog().highest_id(); }
  void start() override;
  void submit(std::span<Page* const> pages) noexcept override;
  std::size_t poll() override;
  void call(const std::function<void()>& job) override;
  std::uint64_t end(Label queue) override;
  std::vector<QueuedMessage> read(Label queue, Shelf::Cursor& cursor) override;
  [[nodiscard]] StoreState state() const noexcept override { return state_; }
  [[nodiscard]] StoreStatus status() const override;
  void backup(const std::filesystem::path& directory) override;
  void close() noexcept override;

 private:
  Recovery recover_and_tell();
  void run();
  std::size_t step();
  std::size_t answer();
  std::size_t take_pages();
  void take(Page& page);
  bool has_room_for(std::size_t bytes);
  [[nodiscard]] bool should_flush() const noexcept;
  void flush();
  void look_at_space();
  std::size_t tidy();
  void publish();
  void finish();
  template <class Action>
  void guard(Action action) noexcept;

  // For the journal's thread.
  const StoreContext context_;
  const std::unique_ptr<Folder> folder_;
  const std::uint64_t segment_bytes_;
  Clock clock_;
  Archive archive_;
  std::pmr::unsynchronized_pool_resource resident_memory_;
  Residents residents_{&resident_memory_};
  Parking parking_;
  Scribe scribe_;
  Retention retention_;
  Headroom headroom_;

  Fifo<Page*> untaken_;
  std::size_t untaken_bytes_ = 0;
  std::vector<Page*> unflushed_;
  std::size_t unflushed_notes_ = 0;
  bool is_awaited_ = false;
  bool is_holding_ = false;  // The next page may not fit.
  bool is_stalled_ = false;  // The last write found no room all the same.
  bool is_polling_ = false;
  bool is_closed_ = true;
  Ticks company_until_ = 0;
  Ticks next_tidy_ = 0;
  Label errors_ = 0;
  Label held_ = 0;

  // For any thread.
  Pile<Page> submitted_;
  Mailbox mailbox_;
  std::atomic<std::int64_t> will_look_at_ns_ = 0;  // Until then, a delivery need not ring.
  std::atomic<StoreState> state_ = StoreState::working;
  perf::Counter waiting_, failed_, held_count_, bytes_, flushes_, busy_ns_;
  perf::Histogram<> flush_ns_;
  std::mutex thread_mutex_;
  std::thread thread_;
};

}  // namespace segue::journal
