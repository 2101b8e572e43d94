#pragma once

#include <memory>
#include <string>
#include <vector>

#include <segue/directory.hpp>

#include "io/directory/naming.hpp"
#include "io/directory/sideline.hpp"
#include "kernel/routing/backoff.hpp"
#include "kernel/routing/output.hpp"

namespace segue::directory {

/// Has one load of messages written at a time. The next is what has gathered meanwhile.
class DirectoryOutput final : public OutputDriver {
 public:
  DirectoryOutput(Output& output, const Options& options);

  void start() override { outage_.end(); }
  void stop() override;
  void close() override { sideline_.disown(); }
  void offer(Batch& messages) override;
  std::size_t flush() override;
  [[nodiscard]] bool is_busy() const override { return gathering_ || writing_; }

 private:
  struct Load;

  void on_written(const std::string& failure);
  void put_back(std::shared_ptr<Load>& load, std::size_t first);

  Output& output_;
  const std::filesystem::path path_;
  const Naming naming_;
  std::shared_ptr<Load> gathering_;
  std::shared_ptr<Load> writing_;
  Outage outage_;
  Timer retry_timer_;
  Sideline sideline_;
};

}  // namespace segue::directory
