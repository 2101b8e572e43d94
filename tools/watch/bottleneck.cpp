#include <algorithm>
#include <vector>

#include <segue/text.hpp>

#include "tools/figures.hpp"
#include "tools/watch/interval.hpp"

namespace segue::watch {
namespace {

using figures::percent;
using Finding = std::optional<Bottleneck>;

/// A worker or the journal that is busy for this share of the time has a queue before it.
constexpr double saturation = 0.8;

/// A filter that has this share of a saturated worker is the reason.
constexpr double dominance = 0.35;

/// A message that has waited this long at an output is not just passing through.
constexpr double standing_ns = 50e6;

/// Work of less than this for each message is not worth taking to another core.
constexpr double worth_crossing_ns = 1500;

/// Fewer a second than this hold nothing back.
constexpr double few_crossings = 1000;

double number(const Json& value) { return value.is_null() ? 0 : value.get<double>(); }
std::string name_of(const Json& component) { return component.at("name"); }

class Inquiry {
 public:
  Inquiry(const Json& interval, Outputs outputs) : interval_(interval), outputs_(outputs) {
    for (const char* list : {"routes", "points"}) {
      for (const Json& component : interval.at(list)) components_.push_back(&component);
    }
  }

  /// In this order, as each would bring about the symptoms of those after it.
  [[nodiscard]] Bottleneck conclude() const {
    for (const auto suspect :
         {&Inquiry::full_disk, &Inquiry::slow_filter, &Inquiry::held_up_output, &Inquiry::stopped,
          &Inquiry::busy_journal, &Inquiry::needless_crossing, &Inquiry::busy_worker,
          &Inquiry::throttled_input}) {
      if (Finding finding = (this->*suspect)()) return std::move(*finding);
    }
    return {.finding = "none; no queue stands, and nothing is saturated"};
  }

 private:
  /// The component with the highest score, if that is above zero.
  template <class Score>
  [[nodiscard]] const Json* worst(Score score) const {
    const auto found = std::ranges::max_element(
        components_, {}, [&](const Json* each) -> double { return score(*each); });
    return found != components_.end() && score(**found) > 0 ? *found : nullptr;
  }

  [[nodiscard]] const Json& worker_of(const Json& component) const {
    return interval_["workers"].at(component["worker"].get<std::size_t>());
  }

  static std::string backlog_of(const Json& component) {
    const Json& oldest = component["oldest_ns"];
    return text::join(figures::exact(component["queued"]), " messages wait",
                      oldest.is_null() ? "" : ", the oldest for " + figures::time(oldest));
  }

  [[nodiscard]] Finding full_disk() const {
    const std::string state =
        interval_.value(Json::json_pointer("/engine/journal/state"), "working");
    if (state == "working") return {};
    if (state == "failed") {
      return {
          {.kind = "journal", .finding = "the journal has failed", .advice = "The log says why."}};
    }
    return {{.kind = "journal",
             .finding = "the journal is " + state + ", so inputs are paused",
             .advice = "Free some space in the data directory, or deliver or delete its backlog."}};
  }

  [[nodiscard]] Finding slow_filter() const {
    const auto share = [](const Json& filter) { return number(filter["share"]); };
    const auto slowest = [&](const Json& route) -> const Json& {
      return *std::ranges::max_element(route["filters"], {}, share);
    };
    const Json* route = worst([&](const Json& each) {
      const bool is_suspect =
          !each["filters"].empty() && worker_of(each)["busy_share"] >= saturation;
      return is_suspect ? share(slowest(each)) - dominance : 0;
    });
    if (route == nullptr) return {};
    const Json& filter = slowest(*route);
    return {
        {.kind = "filter",
         .component = name_of(*route),
         .filter = filter["name"],
         .finding = text::join("filter ", text::quote(filter["name"].get<std::string>()), " of ",
                               name_of(*route), " takes ", figures::time(filter["mean_ns"]),
                               " a message, which is ", percent(share(filter)), " of a worker"),
         .advice = "Make it cheaper, or let fewer messages reach it. Idle workers share a "
                   "parallel filter, unless the route is single-threaded."}};
  }

  [[nodiscard]] Finding held_up_output() const {
    const Json* output = worst([this](const Json& each) {
      const bool is_suspect = each["state"] == "running" && each["kind"] == "point" &&
                              (outputs_ == Outputs::real || each["is_throttled"]);
      // The age alone could be from further up, so the queue must take as long to clear.
      const double clearing_ns =
          1e9 * number(each["queued"]) / std::max(number(each["messages"]), 1e-9);
      const bool stands = std::min(number(each["oldest_ns"]), clearing_ns) > standing_ns;
      return is_suspect && stands ? number(each["queued"]) : 0;
    });
    if (output == nullptr) return {};
    const std::string name = name_of(*output);
    const double rate = (*output)["messages"];
    if ((*output)["is_throttled"]) {
      return {
          {.kind = "throttle",
           .component = name,
           .finding = text::join("the throttle of ", name, " holds it back; ", backlog_of(*output)),
           .advice = "If its receiver can take more, raise throttle_out."}};
    }
    if (rate == 0) {
      const bool is_connected = (*output)["connections"] > 0;
      return {{.kind = "receiver",
               .component = name,
               .finding = text::join("the receiver of ", name,
                                     is_connected ? " takes nothing; " : " cannot be reached; ",
                                     backlog_of(*output)),
               .advice = "The log says why."}};
    }
    return {{.kind = "receiver",
             .component = name,
             .finding = text::join("the receiver of ", name, " takes only ", figures::amount(rate),
                                   " a second, one every ", figures::time(1e9 / rate), "; ",
                                   backlog_of(*output)),
             .advice =
                 "If that time is the network's, raise the point's window. Otherwise only the "
                 "receiver can be made faster."}};
  }

  [[nodiscard]] Finding stopped() const {
    const Json* idle = worst(
        [](const Json& each) { return each["state"] != "running" ? number(each["queued"]) : 0; });
    if (idle == nullptr) return {};
    const auto state = (*idle)["state"].get<std::string>();
    return {{.kind = "stopped",
             .component = name_of(*idle),
             .finding = text::join(name_of(*idle), state == "failed" ? " has " : " is ", state,
                                   "; ", backlog_of(*idle)),
             .advice = state == "skipped" ? "segue check says why." : "segue start resumes it."}};
  }

  /// Whether a worker does so little with what it is handed that the sender might as well.
  [[nodiscard]] bool is_underused(const Json& worker) const {
    double filter_share = 0;
    bool has_sockets = false;
    for (const Json* each : components_) {
      if ((*each)["worker"] != worker["worker"]) continue;
      for (const Json& filter : (*each)["filters"]) filter_share += number(filter["share"]);
      has_sockets |= (*each)["connections"] > 0;
    }
    double all_busy = 0;
    for (const Json& each : interval_["workers"]) all_busy += number(each["busy_share"]);
    return 1e9 * filter_share < worth_crossing_ns * number(worker["messages"]) &&
           (!has_sockets || all_busy < 1.25);
  }

  [[nodiscard]] Finding needless_crossing() const {
    if (worst([](const Json& each) { return each["priority"] == "realtime"; }) != nullptr) {
      return {};  // Those are kept apart on purpose.
    }
    const Json* taker =
        worst([](const Json& each) { return number(each["crossed"]) - few_crossings; });
    if (taker == nullptr || !is_underused(worker_of(*taker))) return {};
    return {{.kind = "crossing",
             .component = name_of(*taker),
             .finding =
                 text::join(figures::amount((*taker)["crossed"]),
                            " messages a second cross cores to ", name_of(*taker), " on worker ",
                            (*taker)["worker"], ", which does too little with them to repay that"),
             .advice = "Remove the worker settings that part it from its senders."}};
  }

  [[nodiscard]] Finding busy_journal() const {
    const Json journal = interval_["engine"].value("journal", Json());
    if (journal.is_null() || journal["busy_share"] < saturation) return {};
    const bool is_waiting = 2 * number(journal["flush_share"]) > number(journal["busy_share"]);
    return {
        {.kind = "journal",
         .finding = text::join("the journal is busy ", percent(journal["busy_share"]),
                               " of the time, and writes and flushes for ",
                               percent(journal["flush_share"])),
         .advice = is_waiting
                       ? "More messages under way share a flush. Otherwise it needs a faster disk."
                       : "Leave its thread a CPU, or let messages take fewer steps."}};
  }

  [[nodiscard]] Finding busy_worker() const {
    const Json& worker = *std::ranges::max_element(
        interval_["workers"], {}, [](const Json& each) { return number(each["busy_share"]); });
    if (worker["busy_share"] < saturation) return {};
    const Json* moving = worst([&](const Json& each) {
      return each["worker"] == worker["worker"] && each["messages"] > 0;
    });
    const bool is_stuck = moving == nullptr && worker["system_calls"] == 0;
    return {
        {.kind = "worker",
         .worker = worker["worker"].get<std::size_t>(),
         .finding =
             text::join("worker ", worker["worker"], " is busy ", percent(worker["busy_share"]),
                        " of the time",
                        is_stuck ? ", and has finished no message" : ", and no filter stands out"),
         .advice = is_stuck ? "One of its filters is taking very long."
                            : "More workers help if there are independent routes to give them."}};
  }

  [[nodiscard]] Finding throttled_input() const {
    const Json* input = worst([](const Json& each) {
      return each["queued"] == 0 && each["admitted"] > 0 ? number(each["throttle_waits"]) : 0;
    });
    if (input == nullptr) return {};
    return {{.kind = "throttle",
             .component = name_of(*input),
             .finding = text::join("the throttle of ", name_of(*input), " holds its senders to ",
                                   figures::amount((*input)["admitted"]), " a second"),
             .advice = "To take more, raise throttle_in."}};
  }

  const Json& interval_;
  const Outputs outputs_;
  std::vector<const Json*> components_;
};

}  // namespace

Bottleneck find_bottleneck(const Json& interval, Outputs outputs) {
  return Inquiry(interval, outputs).conclude();
}

Json describe(const Bottleneck& bottleneck) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"cause", bottleneck.kind},
          {"component", or_null(bottleneck.component)},
          {"filter", or_null(bottleneck.filter)},
          {"worker", bottleneck.worker ? Json(*bottleneck.worker) : Json()},
          {"finding", bottleneck.finding},
          {"advice", or_null(bottleneck.advice)}};
}

}  // namespace segue::watch
