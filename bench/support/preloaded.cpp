#include "bench/support/preloaded.hpp"

#include <thread>
#include <utility>

#include "bench/support/contest.hpp"

namespace segue::bench {

PreloadedRoute::PreloadedRoute(Work work, std::vector<int> cpus) : work_(std::move(work)) {
  Topology topology;
  topology.inlet("In", {.memory_budget = std::size_t{1} << 30});
  topology.outlet("Out", [this](const Message& message) {
    if (!work_.is_right(arrived_, message)) return;
    if (++arrived_ == expected_) end_.set_value(now());
  });
  RouteBuilder route = topology.route("Main");
  route.from("In").filter(work_.filter(route)).to("Out").declaration().startup = Startup::manual;
  engine_.emplace(std::move(topology), EngineOptions{.cpus = std::move(cpus)});
}

double PreloadedRoute::ns_a_message(std::size_t messages) {
  expected_ = messages;
  arrived_ = 0;
  end_ = {};
  std::future<Time> ended = end_.get_future();
  Producer producer = engine_->producer("In");
  for (std::size_t sent = 0; sent < messages; ++sent) producer.send(work_.body(sent));
  while (engine_->status("Main").queued < messages) std::this_thread::yield();
  const Time start = now();
  engine_->start("Main");
  require(ended.wait_for(std::chrono::seconds(20)) == std::future_status::ready,
          "messages were lost, reordered or wrong");
  engine_->stop("Main");
  return ns_between(start, ended.get()) / static_cast<double>(messages);
}

}  // namespace segue::bench
