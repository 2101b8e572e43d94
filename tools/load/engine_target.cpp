#include "tools/load/engine_target.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include <segue/graph.hpp>
#include <segue/journal.hpp>

#include "tools/rehearsal/stand_ins.hpp"

namespace segue::load {
namespace {

constexpr std::size_t batch = 256;

/// Between two readings of the engine's counters, each of which costs its workers some cache
/// misses.
constexpr Moment count_interval = 200'000;

/// Runs of ids, of some thousands each, that are kept to time what comes out.
constexpr std::size_t kept_runs = 4096;

constexpr std::size_t kept_failures = 10'000;

/// The least that gives segments of the usual size.
constexpr std::uint64_t history_bytes = std::uint64_t{512} << 20;

bool is_entrance(const PointDeclaration& point) {
  return has_input(point.mode) && !point.router_input;
}
bool is_exit(const PointDeclaration& point) {
  return has_output(point.mode) && !point.router_output;
}

}  // namespace

std::vector<std::size_t> EngineTarget::find_inputs(const Topology& topology, const Doors& doors) {
  const Graph graph = graph_of(topology);
  const auto& points = topology.declarations().points;
  std::set<std::size_t> usable;
  for (const Graph::Edge& edge : graph.edges) {
    if (edge.from < points.size() && is_entrance(points[edge.from])) usable.insert(edge.from);
  }
  std::set<std::size_t> named;
  for (const std::string& name : doors.inputs) {
    const std::size_t point = rehearsal::find_point(graph, name);
    if (!usable.contains(point)) {
      throw std::invalid_argument(graph.nodes[point].name +
                                  " is not an input that takes messages from outside to a route");
    }
    named.insert(point);
  }
  if (usable.empty()) {
    throw std::invalid_argument("no input takes messages from outside to a route");
  }
  const std::set<std::size_t>& chosen = named.empty() ? usable : named;
  return {chosen.begin(), chosen.end()};
}

EngineTarget::EngineTarget(const Script& script, config::Configuration configuration,
                           const Doors& doors)
    : Target(script, find_inputs(configuration.topology, doors).size()),
      script_(script),
      bytes_(doors.bytes),
      received_(batch) {
  const Graph graph = graph_of(configuration.topology);
  const std::vector<std::size_t> inputs = find_inputs(configuration.topology, doors);
  Declarations& declarations = configuration.topology.declarations();
  std::vector<std::string> outputs;
  for (std::size_t point = 0; point < declarations.points.size(); ++point) {
    if (!is_exit(declarations.points[point])) continue;
    if (doors.far_end && rehearsal::find_point(graph, *doors.far_end) == point) {
      far_end_ = outputs.size();
    }
    outputs.push_back(graph.nodes[point].name);
  }
  if (doors.far_end && !far_end_) {
    throw std::invalid_argument(graph.nodes[rehearsal::find_point(graph, *doors.far_end)].name +
                                " is not an output that sends messages outside");
  }
  rehearsal::stand_in(declarations, host_point());

  EngineOptions& options = configuration.options;
  if (options.store.value_or(in_memory)) {
    options.store =
        journal::store(scratch_.emplace(doors.scratch).path(), {.history_bytes = history_bytes});
  }
  options.stop_timeout = {};
  options.on_event = [this](const Event& event) {
    const std::scoped_lock lock(failure_mutex_);
    if (event.severity == Severity::error && first_failure_.empty()) {
      first_failure_ = event.component.empty() ? event.text : event.component + ": " + event.text;
    }
  };
  engine_.emplace(std::move(configuration.topology), std::move(options));
  std::vector<int> taken;
  const Status status = engine_->status();
  taken.reserve(status.workers.size());
  for (const WorkerStatus& worker : status.workers) taken.push_back(worker.cpu.value());
  berth_.emplace(taken);
  for (const std::size_t point : inputs) {
    entrances_.push_back({point, engine_->producer(graph.nodes[point].name)});
  }
  for (const std::string& name : outputs) exits_.push_back(engine_->consumer(name));
}

std::string EngineTarget::first_failure() const {
  const std::scoped_lock lock(failure_mutex_);
  return first_failure_;
}

std::uint64_t EngineTarget::send(Serial first, std::uint64_t count) {
  auto& [point, producer, runs] = entrances_[first.stream];
  Serial serial = first;
  for (; serial.sequence - first.sequence < std::min<std::uint64_t>(count, batch);
       ++serial.sequence) {
    const auto& [text, stamp_at] = script_.models()[script_.model_of(serial)];
    Claim claim = producer.claim(text.size());
    char* body = claim.bytes().data();
    text.copy(body, text.size());
    if (stamp_at) script_.write_stamp(serial, body + *stamp_at);
    if (producer.try_commit(claim) != SendResult::sent) break;
    if (runs.empty() || runs.back().first_id + runs.back().count != producer.last_id()) {
      if (runs.size() == kept_runs) runs.pop_front();
      runs.push_back({producer.last_id(), serial});
    }
    ++runs.back().count;
  }
  books.take(first.stream, serial.sequence - first.sequence);
  return serial.sequence - first.sequence;
}

bool EngineTarget::serve() {
  bool has_received = false;
  for (std::size_t exit = 0; exit < exits_.size(); ++exit) has_received |= receive(exit);
  if (books.looked_at >= next_count_) count_finished();
  return has_received;
}

bool EngineTarget::receive(std::size_t exit) {
  const std::size_t count = exits_[exit].try_receive(received_);
  if (count > 0) books.looked_at = now();
  for (Message& slot : std::span(received_).first(count)) {
    const Message message = std::move(slot);
    if (far_end_) {
      if (exit == far_end_) books.arrive(message.body(), bytes_);
    } else if (const std::optional<Serial> serial = serial_of(message.origin_id())) {
      books.sight(*serial);
      // With a single way through, this tells sooner than the counters do.
      if (exits_.size() + entrances_.size() == 2) {
        books.passed = std::max(books.passed, serial->sequence + 1);
      }
    }
  }
  return count > 0;
}

std::optional<Serial> EngineTarget::serial_of(MessageId origin) const noexcept {
  for (const Entrance& entrance : entrances_) {
    const std::deque<Run>& runs = entrance.runs;
    const auto after = !runs.empty() && runs.back().first_id <= origin
                           ? runs.end()
                           : std::ranges::upper_bound(runs, origin, {}, &Run::first_id);
    if (after == runs.begin()) continue;
    const auto& [first_id, first, count] = *std::prev(after);
    if (origin - first_id < count) return Serial{first.stream, first.sequence + origin - first_id};
  }
  return std::nullopt;
}

// Routes may drop, split and copy, so only the engine can tell what it has finished with.
void EngineTarget::count_finished() {
  const Status status = engine().status();
  if (engine().has_failed()) throw Broken(first_failure());
  std::uint64_t admitted = 0;
  std::uint64_t queued = 0;
  for (const Entrance& entrance : entrances_) admitted += status.points[entrance.point].admitted;
  for (const ComponentStatus& point : status.points) queued += point.queued;
  is_gathering_ = false;
  for (const ComponentStatus& route : status.routes) {
    queued += route.queued - route.gathered;  // An open batch may wait for hours.
    is_gathering_ |= route.gathered > 0;
  }
  if (!far_end_) books.passed = std::max(books.passed, admitted - std::min(admitted, queued));
  if (status.error_queue_size + status.hold_queue_size > kept_failures) {
    engine().errors().remove({});
    engine().held().remove({});
  }
  const Moment end = now();
  next_count_ = end + std::max(count_interval, 10 * (end - books.looked_at));
}

bool EngineTarget::is_at_rest() { return (is_gathering_ || engine_.value().drain({})) && !serve(); }

}  // namespace segue::load
