#include "tools/watch/interval.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "tools/admin/status.hpp"

namespace segue::watch {
namespace {

using admin::ratio;

/// One object of the status at two moments.
class Span {
 public:
  Span(const Json& before, const Json& after, double seconds)
      : before_(before), after_(after), seconds_(seconds) {}

  [[nodiscard]] Span operator[](const std::string& key) const {
    return {before_.contains(key) ? before_[key] : nothing(), after_.at(key), seconds_};
  }

  /// Of a list, the objects with the same value at `key`.
  [[nodiscard]] std::vector<Span> pair_by(const char* key) const {
    std::map<Json, const Json*> earlier;
    for (const Json& each : before_) earlier[each.at(key)] = &each;
    std::vector<Span> spans;
    for (const Json& each : after_) {
      const auto found = earlier.find(each.at(key));
      spans.emplace_back(found != earlier.end() ? *found->second : nothing(), each, seconds_);
    }
    return spans;
  }

  [[nodiscard]] const Json& now() const { return after_; }

  /// Some counters begin anew at a reload, and estimated ones can step back a little.
  [[nodiscard]] double added(const char* key) const {
    const double count = after_.at(key);
    const double earlier = before_.contains(key) ? before_[key].get<double>() : 0;
    return count >= earlier / 2 ? std::max(count - earlier, 0.0) : count;
  }
  [[nodiscard]] double rate(const char* key) const { return added(key) / seconds_; }

  [[nodiscard]] Json keep(std::initializer_list<const char*> keys) const {
    Json object;
    for (const char* key : keys) object[key] = after_.at(key);
    return object;
  }
  void add_rates(Json& object, std::initializer_list<const char*> keys) const {
    for (const char* key : keys) object[key] = rate(key);
  }

  [[nodiscard]] perf::Distribution distribution() const {
    return admin::distribution_of(after_).since(admin::distribution_of(before_));
  }

 private:
  static const Json& nothing() {
    static const Json null;
    return null;
  }

  const Json& before_;
  const Json& after_;
  double seconds_;
};

void add_percentiles(Json& object, const perf::Distribution& times) {
  object["p50_ns"] = times.empty() ? Json() : Json(times.percentile(50));
  object["p99_ns"] = times.empty() ? Json() : Json(times.percentile(99));
}

Json filter_of(const Span& filter) {
  Json mean = ratio(filter.added("timed_ns"), filter.added("timed_calls"));
  if (mean.is_null()) mean = filter.now().at("mean_ns");
  return {{"name", filter.now().at("name")},
          {"calls", filter.rate("calls")},
          {"mean_ns", mean},
          {"share", mean.is_null() ? 0 : filter.rate("calls") * mean.get<double>() / 1e9}};
}

Json component_of(const Span& span) {
  Json object = span.keep(
      {"name", "state", "cause", "worker", "priority", "queued", "oldest_ns", "connections"});
  span.add_rates(object, {"messages", "bytes", "admitted", "failed", "dropped", "retried",
                          "throttle_waits", "budget_waits", "crossed"});
  // One with a long period may wait for the whole interval.
  object["is_throttled"] = !span.now().at("throttle_out").is_null() &&
                           (span.added("throttle_waits") > 0 ||
                            (span.added("messages") == 0 && span.now().at("throttle_waits") > 0));
  object["batch_size"] = ratio(span.added("messages"), span.added("turns"));
  add_percentiles(object, span["latency_ns"].distribution());
  Json& filters = object["filters"] = Json::array();
  for (const Span& filter : span["filters"].pair_by("name")) filters.push_back(filter_of(filter));
  return object;
}

Json worker_of(const Span& span) {
  Json object = span.keep({"worker", "cpu"});
  object["busy_share"] = std::min(span.rate("busy_ns") / 1e9, 1.0);
  span.add_rates(object, {"messages", "sleeps", "wakes", "system_calls", "crossings", "ring_full"});
  const perf::Distribution batches = span["batch_sizes"].distribution();
  object["batch_size"] = ratio(span.added("messages"), static_cast<double>(batches.count()));
  for (const auto& [name, count] : span.now().at("cpu_counters").items()) {
    Json& shown = object["cpu_counters"][name] = count;
    if (!count.contains("total")) continue;
    const Span counter = span["cpu_counters"][name];
    shown.erase("total");
    shown["rate"] = counter.rate("total");
    shown["per_message"] = ratio(counter.added("total"), span.added("messages"));
  }
  return object;
}

Json journal_of(const Span& span, double seconds) {
  Json object = span.keep({"state", "waiting", "bytes"});
  span.add_rates(object, {"flushes"});
  const perf::Distribution times = span["flush_ns"].distribution();
  object["busy_share"] = std::min(span.rate("busy_ns") / 1e9, 1.0);
  object["flush_share"] =
      std::min(times.mean() * static_cast<double>(times.count()) / 1e9 / seconds, 1.0);
  add_percentiles(object, times);
  return object;
}

}  // namespace

Json interval_of(const Json& before, const Json& after) {
  const double seconds = std::max(Span(before, after, 1)["engine"].added("uptime_ns") / 1e9, 1e-9);
  const Span all(before, after, seconds);
  Json interval{{"engine", all["engine"].keep({"uptime_ns", "errors", "held"})}};
  interval["engine"]["seconds"] = seconds;
  if (after.at("engine").contains("journal")) {
    interval["engine"]["journal"] = journal_of(all["engine"]["journal"], seconds);
  }
  for (const Span& worker : all["workers"].pair_by("worker")) {
    interval["workers"].push_back(worker_of(worker));
  }
  for (const std::string kind : {"route", "point"}) {
    Json& components = interval[kind + "s"] = Json::array();
    for (const Span& each : all[kind + "s"].pair_by("name")) {
      components.emplace_back(Json{{"kind", kind}}).update(component_of(each));
    }
  }
  // A sample that was interrupted can claim more time than there was.
  double all_busy = 0;
  for (const Json& worker : interval["workers"]) all_busy += worker["busy_share"].get<double>();
  for (Json& route : interval["routes"]) {
    for (Json& filter : route["filters"]) {
      filter["share"] = std::min(filter["share"].get<double>(), all_busy);
    }
  }
  return interval;
}

}  // namespace segue::watch
