#include "tools/notify/watch.hpp"

#include <format>

#include <segue/text.hpp>

namespace segue::notify {
namespace {

using std::chrono::nanoseconds;

/// Empty until it is time to tell.
std::string expiry_warning(std::optional<WallTime> expiry, nanoseconds notice, WallTime now) {
  if (!expiry || notice == nanoseconds() || *expiry - now > notice) return {};
  return std::format("has a certificate that {} at {:%F %R} UTC",
                     *expiry > now ? "expires" : "expired", *expiry);
}

/// Adds what is amiss with one component.
class Examination {
 public:
  Examination(const ComponentStatus& component, const config::Profile& profile,
              std::vector<Notification>& found) noexcept
      : component_(component), profile_(profile), found_(found) {}

  void check_state() {
    if (component_.state == State::failed) add(Kind::stopped_in_error, "has stopped in error");
    if (component_.state == State::skipped) add(Kind::stopped_in_error, "could not be configured");
  }

  void check_certificate(WallTime now) {
    std::string warning =
        expiry_warning(profile_.certificate_expiry, profile_.thresholds.certificate, now);
    if (!warning.empty()) add(Kind::certificate, std::move(warning));
  }

  void check_queue() {
    const config::Thresholds& most = profile_.thresholds;
    if (most.queue_size > 0 && component_.queued >= most.queue_size) {
      add(Kind::large_queue, text::join("has ", most.queue_size, " or more messages waiting"));
    }
    if (component_.queued > 0 &&
        reaches(component_.oldest.value_or(nanoseconds()), most.queue_age)) {
      add(Kind::old_queue,
          "has a message waiting that is older than " + text::duration(most.queue_age));
    }
  }

  void check_silence(nanoseconds idle, nanoseconds unconnected) {
    const config::Thresholds& most = profile_.thresholds;
    if (!profile_.is_input_router() && reaches(idle, most.idle)) {
      add(Kind::idle, "has had no message for " + text::duration(most.idle));
    }
    if (!profile_.address.empty() && reaches(unconnected, most.unconnected)) {
      add(Kind::unconnected, "has had no connection for " + text::duration(most.unconnected));
    }
  }

 private:
  static bool reaches(nanoseconds length, nanoseconds threshold) noexcept {
    return threshold > nanoseconds() && length >= threshold;
  }

  void add(Kind kind, std::string text) {
    found_.push_back({kind, component_.kind, component_.name, std::move(text)});
  }

  const ComponentStatus& component_;
  const config::Profile& profile_;
  std::vector<Notification>& found_;
};

}  // namespace

std::vector<Notification> Watch::findings(const Status& status, const config::Profiles& profiles,
                                          const Tally& tally, WallTime wall_now) {
  std::vector<Notification> found;
  const nanoseconds now = status.uptime;
  Traces former = std::exchange(traces_, {});
  for (const auto* components : {&status.points, &status.routes}) {
    for (const ComponentStatus& each : *components) {
      Examination examination(each, profiles.of(each.kind, each.name), found);
      examination.check_state();
      examination.check_queue();
      examination.check_certificate(wall_now);
      if (each.state != State::running) continue;

      const auto before = former.extract({each.kind, each.name});
      Trace trace{each.traffic.messages, now, now};
      // A message shows that there was a connection, however brief.
      if (before && before.mapped().messages == trace.messages) trace = before.mapped();
      if (each.wire.connections > 0) trace.connected = now;
      examination.check_silence(now - trace.moved, now - trace.connected);
      traces_[{each.kind, each.name}] = trace;
    }
  }
  for (const auto& [component, count] : tally.counts) {
    if (count.errors == 0) continue;
    found.push_back(
        {Kind::errors, component.first, component.second, "has messages in the error queue"});
  }
  const std::string warning =
      expiry_warning(profiles.console_certificate_expiry, profiles.defaults.certificate, wall_now);
  if (!warning.empty())
    found.push_back({.kind = Kind::certificate, .text = "the console " + warning});
  if (status.store && (status.store->state == StoreState::low_on_space ||
                       status.store->state == StoreState::out_of_space)) {
    found.push_back(
        {.kind = Kind::low_disk, .text = "the disk is nearly full, and inputs wait for room"});
  }
  return found;
}

}  // namespace segue::notify
