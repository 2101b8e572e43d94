#include "tools/tuner/tuner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <stdexcept>

#include <segue/text.hpp>

#include "kernel/runtime/cpus.hpp"
#include "tools/load/comparison.hpp"
#include "tools/rehearsal/stand_ins.hpp"

namespace segue::tuner {
namespace {

/// Less is not worth a change, even if it is no noise.
constexpr double least_gain = 0.05;

constexpr double least_paced_rate = 100;
constexpr std::uint64_t least_backlog = 64;
constexpr std::uint64_t most_backlog = 10'000;

std::vector<std::string> placed_by_hand(const Declarations& declarations) {
  std::vector<std::string> names;
  const auto add_if = [&names](bool is_placed, const char* kind, const Declaration& declared) {
    if (is_placed) names.push_back(text::join(kind, " #", declared.locker, "/", declared.name));
  };
  for (const RouteDeclaration& route : declarations.routes) {
    add_if(route.options.worker.has_value(), "route", route);
  }
  for (const PointDeclaration& point : declarations.points) {
    add_if(point.input.worker || point.output.worker ||
               (point.router_output && point.router_output->worker),
           "point", point);
  }
  return names;
}

/// Returns whether there were any.
bool lift_throttles(Declarations& declarations) {
  bool had_any = false;
  const auto lift = [&had_any](ThrottleOptions& throttle) {
    had_any |= std::exchange(throttle, {}).messages != ThrottleOptions::unlimited;
  };
  for (PointDeclaration& point : declarations.points) {
    lift(point.input.throttle);
    lift(point.output.throttle);
    if (point.router_output) lift(point.router_output->throttle);
  }
  return had_any;
}

std::size_t spread(const Settings& settings, std::size_t route) { return route % settings.workers; }

void apply(const Settings& settings, config::Configuration& configuration) {
  configuration.options.workers = settings.workers;
  configuration.options.idle = settings.idle;
  configuration.options.batch_size = settings.batch_size;
  if (settings.placement == Placement::as_written) return;
  Declarations& declarations = configuration.topology.declarations();
  rehearsal::forget_placement(declarations);
  if (settings.placement == Placement::automatic) return;
  for (std::size_t turn = 0; RouteDeclaration& route : declarations.routes) {
    route.options.worker = spread(settings, turn++);
  }
}

class Tuner {
 public:
  Tuner(const load::Script& script, const Options& options)
      : script_(script), options_(options), rate_(options.rate), written_(read()) {}

  Outcome run() && {
    Declarations& declarations = written_.topology.declarations();
    const bool is_placed = !placed_by_hand(declarations).empty();
    if (lift_throttles(declarations)) note("Throttles were lifted for these trials.");
    try_out({.workers = written_.options.workers,
             .placement = is_placed ? Placement::as_written : Placement::automatic,
             .idle = written_.options.idle,
             .batch_size = written_.options.batch_size});

    const Settings first = best().settings;
    for (const std::size_t workers : worker_counts(first.workers)) {
      try_out({workers, Placement::automatic, first.idle, first.batch_size});
      if (workers == 1 || declarations.routes.size() == 1) continue;
      try_out({workers, Placement::spread, first.idle, first.batch_size});
    }
    for (const Idle idle : {Idle::adaptive, Idle::spin}) vary(&Settings::idle, idle);
    for (const std::size_t size : {16UL, 256UL, 1024UL}) vary(&Settings::batch_size, size);

    if (outcome_.best > 0) outcome_.toml = to_toml(best().settings);
    return std::move(outcome_);
  }

 private:
  [[nodiscard]] config::Configuration read() const {
    config::Configuration configuration = config::load(options_.file);
    std::vector<Problem> problems = all_problems(configuration);
    if (!problems.empty()) throw SetupError(std::move(problems));
    return configuration;
  }

  [[nodiscard]] const Trial& best() const { return outcome_.trials[outcome_.best]; }

  [[nodiscard]] std::set<std::size_t> worker_counts(std::size_t written) const {
    const std::size_t listed = written_.options.cpus.size();
    const std::size_t cpus = listed > 0 ? listed : allowed_cpus().size();
    std::set<std::size_t> counts{written, std::max<std::size_t>(cpus - 1, 1)};
    for (std::size_t count = 1; count <= cpus; count *= 2) counts.insert(count);
    return counts;
  }

  void note(const std::string& sentence) {
    if (!std::ranges::contains(outcome_.notes, sentence)) outcome_.notes.push_back(sentence);
  }

  template <class T>
  void vary(T Settings::* setting, T value) {
    Settings settings = best().settings;
    settings.*setting = value;
    try_out(settings);
  }

  void try_out(const Settings& settings) {
    if (std::ranges::contains(outcome_.trials, settings, &Trial::settings)) return;
    const Trial& trial = outcome_.trials.emplace_back(measure(settings));
    if (is_better(trial, best())) outcome_.best = outcome_.trials.size() - 1;
    if (trial.settings.workers >= allowed_cpus().size()) {
      note(text::join("With ", trial.settings.workers,
                      " workers, one shared its CPU with the generator."));
    }
  }

  Trial measure(Settings settings) {
    config::Configuration configuration = read();
    lift_throttles(configuration.topology.declarations());
    apply(settings, configuration);
    load::EngineTarget target(script_, std::move(configuration), options_.doors);
    settings.workers = target.engine().status().workers.size();

    const load::Observer observer{.on_progress = [&](const load::Progress& progress) {
      if (options_.on_progress(settings, progress)) return true;
      throw std::runtime_error("interrupted");
    }};
    if (!backlog_) backlog_ = choose_backlog(target);
    load::Step step{.warm_up = options_.duration / 4,
                    .duration = options_.duration,
                    .window = most_backlog,
                    .backlog = backlog_};
    load::Counted counted = run_counted(target, step, observer);
    require_soundness(counted.result, target);
    if (!rate_) rate_ = std::round(std::max(counted.result.rate / 10, least_paced_rate));
    step.rate = rate_;
    const load::Result paced = load::run(target, step, observer);
    require_soundness(paced, target);
    return {settings, describe(counted.result), describe(paced), std::move(counted.interval),
            std::move(counted.bottleneck)};
  }

  /// With slow filters, the usual number under way would take longer to drain than a step lasts.
  std::uint64_t choose_backlog(load::EngineTarget& target) {
    const load::Result glance =
        load::run(target, {.messages = least_backlog, .window = least_backlog});
    require_soundness(glance, target);
    return std::clamp(static_cast<std::uint64_t>(glance.rate / 4), least_backlog, most_backlog);
  }

  void require_soundness(const load::Result& result, const load::EngineTarget& target) {
    const std::string cause = target.first_failure();
    if (!result.failure.empty()) {
      throw std::runtime_error(result.failure + (cause.empty() ? "" : "; " + cause));
    }
    if (!cause.empty() && !std::exchange(has_told_of_failures_, true)) {
      note(
          "Messages failed, so these may not be the figures of real traffic. Name files of real "
          "messages after the configuration. The first: " +
          cause + ".");
    }
  }

  /// Of two that do equally well, the one that uses less.
  [[nodiscard]] bool is_better(const Trial& trial, const Trial& other) const {
    const bool is_for_latency = options_.goal == Goal::latency;
    if (is_for_latency && trial.paced["kept_up"] != other.paced["kept_up"]) {
      return trial.paced["kept_up"];
    }
    const load::Change change = is_for_latency
                                    ? change_of(load::Figure::p99, other.paced, trial.paced)
                                    : change_of(load::Figure::rate, other.flat_out, trial.flat_out);
    const double gain = (change.after - change.before) * (is_for_latency ? -1 : 1);
    if (std::abs(gain) > std::max(change.noise, least_gain * change.before)) return gain > 0;
    const auto cost = [](const Trial& each) {
      return std::pair(each.settings.workers,
                       each.per_message(Json::json_pointer("/crossings")) > 0);
    };
    return cost(trial) < cost(other) && gain > -2 * least_gain * change.before;
  }

  [[nodiscard]] std::string to_toml(const Settings& settings) const {
    std::string toml =
        text::join("[engine]\nworkers = ", settings.workers, "\nidle = \"",
                   to_string(settings.idle), "\"\nbatch_size = ", settings.batch_size, "\n");
    if (settings.placement == Placement::as_written) return toml;
    const Declarations& declarations = written_.topology.declarations();
    for (const std::string& name : placed_by_hand(declarations)) {
      toml += "# Remove `worker` from the " + text::printable(name) + "\n";
    }
    if (settings.placement == Placement::automatic) return toml;
    for (std::size_t turn = 0; const RouteDeclaration& route : declarations.routes) {
      toml += text::join("# Add `worker = ", spread(settings, turn++), "` to the route #",
                         text::printable(route.locker + "/" + route.name), "\n");
    }
    return toml;
  }

  const load::Script& script_;
  const Options& options_;
  std::optional<double> rate_;
  config::Configuration written_;
  std::optional<std::uint64_t> backlog_;
  bool has_told_of_failures_ = false;
  Outcome outcome_;
};

}  // namespace

Json Trial::per_message(const Json::json_pointer& counter) const {
  double sum = 0;
  for (const Json& worker : interval["workers"]) {
    if (!worker.contains(counter)) return nullptr;
    sum += worker[counter].get<double>();
  }
  return flat_out["rate"] > 0 ? Json(sum / flat_out["rate"].get<double>()) : Json();
}

Outcome tune(const load::Script& script, const Options& options) {
  return Tuner(script, options).run();
}

const char* to_string(Placement placement) {
  return std::array{"as written", "automatic", "spread"}.at(static_cast<std::size_t>(placement));
}

const char* to_string(Idle idle) { return idle == Idle::spin ? "spin" : "adaptive"; }

}  // namespace segue::tuner
