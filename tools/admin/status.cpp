#include "tools/admin/status.hpp"

#include <segue/text.hpp>

#include "tools/config/words.hpp"

namespace segue::admin {
namespace {

template <class Enum>
const char* word(Enum value, std::initializer_list<const char*> words) {
  return words.begin()[static_cast<std::size_t>(value)];
}

template <class Group>
void add(Json& object, const Group& counters) {
  for (const auto& [name, member] : Group::fields()) object[name] = counters.*member;
}

Json describe_throttle(const ThrottleOptions& throttle) {
  if (throttle.messages == ThrottleOptions::unlimited) return nullptr;
  return {{"messages", throttle.messages},
          {"per", text::duration(throttle.per)},
          {"behavior", config::word_for(throttle.behavior, config::behaviors())},
          {"per_connection", throttle.scope == ThrottleScope::connection}};
}

Json describe_calls(const std::string& name, const perf::Calls<>& calls) {
  Json object{{"name", name}};
  add(object, calls);
  object["mean_ns"] = ratio(calls.timed_ns, calls.timed_calls);
  return object;
}

Json describe_worker(std::size_t index, const WorkerStatus& worker, const perf::CpuCounts& counts,
                     std::chrono::nanoseconds uptime) {
  Json object{{"worker", index}, {"cpu", worker.cpu ? Json(*worker.cpu) : Json()}};
  add(object, worker.work);
  object["busy_share"] = ratio(worker.work.busy_ns, static_cast<std::uint64_t>(uptime.count()));
  object["batch_sizes"] = describe(worker.batch_sizes);
  for (const auto& [name, value, note] : counts) {
    Json& count = object["cpu_counters"][std::string(name)];
    if (value) count = {{"total", *value}, {"per_message", ratio(*value, worker.work.messages)}};
    if (!note.empty()) count[value ? "note" : "unavailable"] = note;
  }
  return object;
}

Json summarise(const Status& status) {
  Json summary{{"durability", status.store ? "disk" : "memory"},
               {"uptime_ns", status.uptime.count()},
               {"workers", status.workers.size()},
               {"errors", status.error_queue_size},
               {"held", status.hold_queue_size}};
  if (const std::optional<StoreStatus>& store = status.store) {
    summary["journal"] = {
        {"state", word(store->state, {"working", "low-on-space", "out-of-space", "failed"})},
        {"waiting", store->waiting},
        {"bytes", store->bytes},
        {"flushes", store->flushes},
        {"busy_ns", store->busy_ns},
        {"flush_ns", describe(store->flush_ns)}};
  }
  return summary;
}

}  // namespace

const char* to_text(State state) {
  return word(state, {"stopped", "running", "failed", "skipped"});
}

Json describe(const Reading& reading) {
  const auto& [counts, status] = reading;
  Json answer{{"engine", summarise(status)}};
  for (const char* list : {"points", "routes", "orphans", "workers"}) answer[list] = Json::array();
  for (const ComponentStatus& point : status.points) answer["points"].push_back(describe(point));
  for (const ComponentStatus& route : status.routes) answer["routes"].push_back(describe(route));
  answer["orphans"] = describe(status.orphans);
  for (std::size_t index = 0; index < status.workers.size(); ++index) {
    answer["workers"].push_back(
        describe_worker(index, status.workers[index], counts[index], status.uptime));
  }
  return answer;
}

Json describe(const ComponentStatus& status) {
  Json object{{"name", status.name},
              {"state", to_text(status.state)},
              {"cause", status.cause},
              {"blocker", id_to_json(status.blocker)},
              {"worker", status.worker},
              {"priority", config::word_for(status.priority, config::priorities())},
              {"throttle_in", describe_throttle(status.throttle_in)},
              {"throttle_out", describe_throttle(status.throttle_out)},
              {"port", status.port},
              {"admitted", status.admitted},
              {"queued", status.queued},
              {"gathered", status.gathered},
              {"oldest_ns", status.oldest ? Json(status.oldest->count()) : Json()}};
  add(object, status.traffic);
  add(object, status.incidents);
  add(object, status.wire);
  object["turns"] = status.turns;
  object["latency_ns"] = describe(status.latency_ns);
  Json& filters = object["filters"] = Json::array();
  for (const auto& [name, calls] : status.filters) filters.push_back(describe_calls(name, calls));
  return object;
}

Json describe(const std::vector<OrphanedQueue>& orphans) {
  Json all = Json::array();
  for (const auto& [name, queued] : orphans) all.push_back({{"name", name}, {"queued", queued}});
  return all;
}

Json describe(const perf::Distribution& distribution) {
  if (distribution.empty()) return nullptr;
  return {{"count", distribution.count()},       {"mean", distribution.mean()},
          {"p50", distribution.percentile(50)},  {"p90", distribution.percentile(90)},
          {"p99", distribution.percentile(99)},  {"p99.9", distribution.percentile(99.9)},
          {"max", distribution.percentile(100)}, {"buckets", distribution.buckets}};
}

perf::Distribution distribution_of(const Json& described) {
  perf::Distribution distribution;
  if (!described.is_null()) described.at("buckets").get_to(distribution.buckets);
  return distribution;
}

}  // namespace segue::admin
