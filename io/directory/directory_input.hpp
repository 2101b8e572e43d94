#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/directory/inbox.hpp"
#include "io/reactor/sideline.hpp"
#include "kernel/routing/backoff.hpp"
#include "kernel/routing/input.hpp"

namespace segue::directory {

/// Has a haul of files read, admits them, and has each disposed of once its message is safe. Only
/// then is the next haul read, so no file is taken twice.
class DirectoryInput final : public InputDriver, private Source {
 public:
  DirectoryInput(Input& input, const Options& options);

  void start() override;
  void stop() override;
  void close() override;
  [[nodiscard]] bool is_closing() const override;

 private:
  void resume() override;
  void on_flushed(std::uint64_t count) override;

  void go_on();
  void drop_haul() noexcept;
  void fetch();
  void on_fetched(Inbox::Haul& haul, const std::string& failure);

  Input& input_;
  const std::chrono::nanoseconds poll_interval_;
  const Key name_key_{file_name};
  const std::shared_ptr<Inbox> inbox_;  // For the sideline alone.
  std::deque<Inbox::File> unadmitted_;
  std::deque<Inbox::File> unsafe_;
  std::size_t disposals_ = 0;  // Under way.
  bool is_fetching_ = false;
  bool has_dropped_some_ = false;
  Outage outage_;
  Timer timer_;
  io::Sideline sideline_;
};

}  // namespace segue::directory
