#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include <segue/producer.hpp>

#include "kernel/host/lane.hpp"
#include "kernel/routing/driver.hpp"
#include "kernel/routing/input.hpp"

namespace segue {

/// An input that host threads send to, each through a lane of its own.
class Inlet final : public InputDriver {
 public:
  explicit Inlet(Input& input);
  ~Inlet() override;

  /// For any thread.
  Producer open_producer();

  bool wind_down() override;
  [[nodiscard]] bool has_backlog() const override;
  void sweep(Batch& leftovers) override;

 private:
  class Feed;
  void adopt_arrivals();

  Input& input_;
  std::list<Feed> feeds_;

  std::mutex arrivals_mutex_;
  std::vector<std::shared_ptr<Lane>> arrivals_;  // Opened, and not yet seen by the worker.
  bool closed_ = false;
};

/// Defined with the producer.
Producer make_producer(std::shared_ptr<Lane> lane, const Commons& commons);

}  // namespace segue
