#include "tools/admin/metrics.hpp"

#include <array>
#include <format>
#include <map>

#include "kernel/routing/names.hpp"
#include "tools/notify/census.hpp"

namespace segue::admin {
namespace {

constexpr double ns_in_a_second = 1e9;
constexpr std::array bucket_seconds{1e-5, 1e-4, 2.5e-4, 1e-3, 2.5e-3, 0.01, 0.025,
                                    0.1,  0.25, 1.0,    10.0, 60.0,   600.0};

double seconds_of(auto ns) noexcept { return static_cast<double>(ns) / ns_in_a_second; }

std::string label(std::string_view name, std::string_view value) {
  std::string written = std::format("{}=\"", name);
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') written += '\\';
    written += letter == '\n' ? 'n' : letter;
  }
  return written + '"';
}

std::string labels_of(ComponentKind kind, std::string_view name) {
  return std::format("{},{},{}", label("locker", names::locker_of(name)),
                     label("kind", to_text(kind)), label("name", name.substr(name.find('/') + 1)));
}

/// Keeps the samples of each metric together, as the format demands.
class Exposition {
 public:
  /// It is a counter if its name ends in `_total`.
  void add(std::string_view name, std::string_view help, std::string_view labels, auto value) {
    sample(family(name, help, name.ends_with("_total") ? "counter" : "gauge"), name, "", labels,
           value);
  }

  void add_times(std::string_view name, std::string_view help, const std::string& labels,
                 const perf::Distribution& ns) {
    if (ns.empty()) return;
    std::string& text = family(name, help, "histogram");
    const std::string before_bound = labels.empty() ? "" : labels + ",";
    std::uint64_t count = 0;
    auto next = ns.buckets.begin();
    for (const double bound : bucket_seconds) {
      for (; next != ns.buckets.end() && seconds_of(next->first) <= bound; ++next)
        count += next->second;
      sample(text, name, "_bucket", std::format("{}le=\"{}\"", before_bound, bound), count);
    }
    sample(text, name, "_bucket", before_bound + "le=\"+Inf\"", ns.count());
    sample(text, name, "_sum", labels, seconds_of(ns.mean() * static_cast<double>(ns.count())));
    sample(text, name, "_count", labels, ns.count());
  }

  [[nodiscard]] std::string text() const {
    std::string whole;
    for (const auto& [name, part] : families_) whole += part;
    return whole;
  }

 private:
  std::string& family(std::string_view name, std::string_view help, std::string_view type) {
    std::string& text = families_[name];
    if (text.empty())
      text = std::format("# HELP segue_{0} {1}\n# TYPE segue_{0} {2}\n", name, help, type);
    return text;
  }

  static void sample(std::string& text, std::string_view name, std::string_view suffix,
                     std::string_view labels, auto value) {
    std::format_to(std::back_inserter(text), "segue_{}{}{}{}{} {}\n", name, suffix,
                   labels.empty() ? "" : "{", labels, labels.empty() ? "" : "}", value);
  }

  std::map<std::string_view, std::string> families_;
};

void expose_component(Exposition& out, const ComponentStatus& each) {
  const std::string its = labels_of(each.kind, each.name);
  out.add("running", "Whether a route or point runs.", its, each.state == State::running ? 1 : 0);
  out.add("in_error", "Whether it has stopped in error, or could not be configured.", its,
          each.state >= State::failed ? 1 : 0);
  out.add("messages_total", "Messages admitted, taken in by a route, or delivered.", its,
          each.traffic.messages);
  out.add("message_bytes_total", "The bytes of their bodies.", its, each.traffic.bytes);
  out.add("failed_total", "Messages sent to the error queue.", its, each.incidents.failed);
  out.add("held_total", "Messages sent to the hold queue.", its, each.incidents.held);
  out.add("dropped_total", "Messages dropped by a filter, or refused.", its,
          each.incidents.dropped);
  out.add("queued_messages", "Messages waiting in a route or output.", its, each.queued);
  out.add("queue_age_seconds", "How long ago the first of them came in.", its,
          seconds_of(each.oldest.value_or(std::chrono::nanoseconds()).count()));
  if (each.kind == ComponentKind::route) return;
  out.add("retried_total", "Messages taken back to send again.", its, each.incidents.retried);
  out.add("throttle_waits_total", "Times that a throttle held a message back.", its,
          each.incidents.throttle_waits);
  out.add("budget_waits_total", "Times that the memory budget paused an input.", its,
          each.incidents.budget_waits);
  out.add("broken_frames_total", "Frames that were unfinished or too large.", its,
          each.wire.broken_frames);
  out.add("connections", "Open connections.", its, each.wire.connections);
  out.add_times("latency_seconds", "From admission to delivery, sampled.", its, each.latency_ns);
}

void expose_engine(Exposition& out, const Status& status, const history::Index* index) {
  for (std::size_t number = 0; number < status.workers.size(); ++number) {
    const perf::Work<>& work = status.workers[number].work;
    const std::string its = label("worker", std::to_string(number));
    out.add("worker_busy_seconds_total", "Time that a worker has had work.", its,
            seconds_of(work.busy_ns));
    out.add("worker_messages_total", "Messages that it has taken in.", its, work.messages);
    out.add("worker_system_calls_total", "Its system calls.", its, work.system_calls);
  }
  if (const std::optional<StoreStatus>& store = status.store) {
    out.add("journal_bytes", "The size of the journal on disk.", "", store->bytes);
    out.add_times("journal_flush_seconds", "Each flush, with its write.", "", store->flush_ns);
  }
  if (index != nullptr) {
    out.add("index_lag_seconds", "How far the search index is behind.", "",
            seconds_of(index->lag().time.count()));
  }
}

}  // namespace

std::string metrics(const Call& call) {
  Exposition out;
  Status status = call.engine().status();
  const std::shared_ptr<const notify::Tally> tally = call.service.census.tally(status);
  status = call.narrow(std::move(status));

  out.add("uptime_seconds", "Since the engine started.", "", seconds_of(status.uptime.count()));
  if (status.store) {
    out.add("journal_accepting", "Whether the journal works and has room.", "",
            status.store->state == StoreState::working ? 1 : 0);
  }
  for (const auto* components : {&status.points, &status.routes}) {
    for (const ComponentStatus& each : *components) expose_component(out, each);
  }
  for (const auto& [component, count] : tally->counts) {
    if (!call.may(Right::view, component.second)) continue;
    const std::string its = labels_of(component.first, component.second);
    out.add("error_queue_messages", "In the error queue, by where they failed.", its, count.errors);
    out.add("hold_queue_messages", "In the hold queue, by where they were held.", its, count.held);
  }
  for (const notify::Notification& each : call.service.board.list()) {
    if (each.cleared || each.component.empty() || !call.may(Right::view, each.component)) continue;
    out.add(
        "notification", "One for each that stands.",
        labels_of(each.component_kind, each.component) + "," + label("type", to_string(each.kind)),
        1);
  }
  if (call.sees_all()) expose_engine(out, status, call.service.index);
  return out.text();
}

}  // namespace segue::admin
