#include "kernel/engine/builder.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "kernel/engine/field_plan.hpp"
#include "kernel/routing/router.hpp"

namespace segue {
namespace {

using Link = Plan::Link;

State first_state(const Plan::Component& component) {
  return component.usable ? State::stopped : State::skipped;
}

Output& output_of(const Line& line) { return static_cast<Output&>(*line.stage); }

class Builder {
 public:
  Builder(Assembly& assembly, Declarations& declarations, const Assembly* former,
          const std::vector<std::unique_ptr<Worker>>& workers)
      : assembly_(assembly),
        plan_(assembly.plan),
        declarations_(declarations),
        former_(former),
        workers_(workers) {}

  void run(const Legacy& legacy) {
    for (Named& route : assembly_.routes) add_route(route);
    std::vector<Directory::Entry> entries;
    for (Named& point : assembly_.points) add_input(point, entries);
    assembly_.directory.emplace(std::move(entries), workers_.size());
    find_undivided_routers(legacy);
    for (Named& point : assembly_.points) add_outputs(point);
    for (Named& route : assembly_.routes) {
      if (route.planned.usable) wire(route);
    }
  }

 private:
  void add_route(Named& named) {
    const RouteOptions& options = declarations_.routes[named.index].options;
    const auto route = std::make_shared<Route>(*workers_[named.planned.worker], named.name(),
                                               first_state(named.planned), options);
    assembly_.holdings[named.planned.worker].routes.push_back(route.get());
    assembly_.has_max_age |= options.max_age.has_value();
    named.lines.push_back({route, {named.index}});
  }

  [[nodiscard]] const Named* kept_from(const Named& point) const {
    const std::optional<std::size_t> kept = plan_.points[point.index].kept;
    return kept ? &former_->points[*kept] : nullptr;
  }

  void add_input(Named& named, std::vector<Directory::Entry>& entries) {
    const Plan::Point& planned = plan_.points[named.index];
    const PointDeclaration& declared = declarations_.points[named.index];
    std::vector<Route*> routes;
    routes.reserve(planned.routes.size());
    for (const std::size_t route : planned.routes) {
      routes.push_back(&assembly_.routes[route].route());
    }
    named.onward.assign(routes.begin(), routes.end());
    if (declared.router_input && planned.usable && !routes.empty()) {
      named.directory_entry = entries.size();
      entries.push_back({planned.locker, planned.name, planned.target, routes});
    }
    if (const Named* kept = kept_from(named)) {
      named.input = kept->input;
      named.earlier = kept->earlier;
      named.has_been_started = kept->has_been_started;
    } else if (has_input(planned.mode) && !planned.is_router) {
      named.input = std::make_shared<Input>(*workers_[planned.worker], planned.name,
                                            first_state(planned), planned.mode, declared.input);
      if (planned.usable) named.input->install(declared.drivers.make_input(*named.input));
    }
    if (!named.input) return;
    named.input->set_routes(std::move(routes));
    named.input->set_charset(declared.input.charset);
    assembly_.holdings[planned.worker].inputs.push_back(named.input.get());
    if (planned.usable) apply_throttle(named, Direction::in, declared.input.throttle);
  }

  /// A queue that is not one sender's may hold messages of any. Until it is empty they must all
  /// stay behind it.
  void find_undivided_routers(const Legacy& legacy) {
    for (const Legacy::Queue& queue : legacy.queues) {
      const Named* point = assembly_.recall(queue.name.kind, queue.name.component);
      if (point == nullptr || point->kind != ComponentKind::point) continue;
      const Named* sender = assembly_.recall(ComponentKind::route, queue.name.within);
      if (sender == nullptr || !sender->planned.usable ||
          !std::ranges::binary_search(plan_.points[point->index].senders, sender->index)) {
        undivided_.insert(point->index);
      }
    }
  }

  void add_outputs(Named& named) {
    const Plan::Point& planned = plan_.points[named.index];
    const PointDeclaration& declared = declarations_.points[named.index];
    if (!has_output(planned.mode) && planned.mode != Mode::unknown) return;
    if (declared.router_output && planned.usable && !planned.senders.empty() &&
        !is_limited(declared.output.throttle) && !undivided_.contains(named.index)) {
      add_routers(named);
    } else {
      add_one_output(named);
    }
    for (const Line& line : named.lines) {
      if (line.is_tier) continue;
      assembly_.holdings[line.stage->worker().index()].outputs.push_back(&output_of(line));
      output_of(line).set_max_age(declared.output.max_age);
      output_of(line).pass_on_to(planned.passes_on ? std::optional(named.onward) : std::nullopt);
    }
    assembly_.has_max_age |= declared.output.max_age.has_value();
    if (planned.usable) named.throttles[1] = declared.output.throttle;
  }

  Line make_output(const Named& named, std::size_t worker) {
    const Plan::Point& planned = plan_.points[named.index];
    const PointDeclaration& declared = declarations_.points[named.index];
    const auto output =
        std::make_shared<Output>(*workers_[worker], planned.name, first_state(planned));
    if (planned.usable && declared.router_output) {
      output->install(std::make_unique<Router>(*output, *declared.router_output,
                                               assembly_.directory.value(), planned.locker));
    } else if (planned.usable) {
      output->install(
          declared.drivers.make_output(*output, named.input ? named.input->driver() : nullptr));
      output->enable_latency();
    }
    return {output};
  }

  /// A router without a throttle has no state to share, so it runs wherever its senders do, at
  /// their priority. One that retries gets a queue for each sender, so that a retry holds up no
  /// other. With a store all do, as a sender's messages must stay in one queue from run to run.
  void add_routers(Named& named) {
    const bool is_for_each_sender =
        workers_[0]->recorder() != nullptr ||
        Router::may_retry(declarations_.points[named.index].router_output.value());
    std::map<std::pair<std::size_t, Priority>, std::size_t> lines;
    for (const std::size_t sender : plan_.points[named.index].senders) {
      const Plan::Route& route = plan_.routes[sender];
      const auto [line, is_new] = lines.try_emplace(
          {is_for_each_sender ? sender : route.worker, route.priority}, named.lines.size());
      if (is_new) named.lines.push_back(make_output(named, route.worker));
      if (is_for_each_sender) named.lines.back().within = route.name;
      named.lines[line->second].senders.push_back(sender);
      doors_[{named.index, sender}] = line->second;
    }
  }

  void add_one_output(Named& named) {
    const Plan::Point& planned = plan_.points[named.index];
    if (const Named* kept = kept_from(named)) {
      std::ranges::copy_if(kept->lines, std::back_inserter(named.lines), [&](const Line& line) {
        return is_kept(line, former_->plan.points[kept->index], &planned);
      });
    } else {
      named.lines.push_back(make_output(named, planned.worker));
    }
    named.lines[0].senders = planned.senders;
    Output& output = output_of(named.lines[0]);
    std::vector<Tier*> tiers;
    for (const auto& [name, senders] : planned.tiers) {
      const std::size_t line = tiers.size() + 1;
      if (line == named.lines.size()) {
        named.lines.push_back({std::make_shared<Tier>(output), {}, name, true});
      }
      named.lines[line].senders = senders;
      tiers.push_back(static_cast<Tier*>(named.lines[line].stage.get()));
      for (const std::size_t sender : senders) doors_[{named.index, sender}] = line;
    }
    output.set_tiers(std::move(tiers));
  }

  /// The line that takes what a route sends to a point.
  [[nodiscard]] const Line& door(std::size_t point, std::size_t route) const {
    const auto found = doors_.find({point, route});
    return assembly_.points[point].lines[found != doors_.end() ? found->second : 0];
  }

  /// Returns where each link that is not to a filter leads.
  std::map<Link, Connector> add_exits(std::size_t route, Route::Wiring& wiring) const {
    std::map<Link, Connector> exits;
    const auto note = [&exits](const Link& link) {
      if (link.kind != Link::Kind::filter) exits.try_emplace(link);
    };
    std::ranges::for_each(plan_.routes[route].entry, note);
    for (const Plan::Step& step : plan_.routes[route].steps) step.for_each_link(note);

    for (auto& [link, connector] : exits) {
      if (link.kind == Link::Kind::output && !door(link.index, route).is_tier) {
        connector.output = &output_of(door(link.index, route));
        continue;
      }
      wiring.steps.reserve(plan_.routes[route].steps.size() + exits.size());
      Step& exit = wiring.steps.emplace_back(Step{.filter = make_exit(), .only_reads = true});
      if (link.kind == Link::Kind::route) {
        exit.exit = &assembly_.routes[link.index].route();
        exit.exit_filter = plan_.routes[link.index].steps[link.filter].name;
      } else {
        exit.exit = door(link.index, route).stage.get();
      }
      exit.name = exit.exit->name() + (exit.exit_filter.empty() ? "" : "/" + exit.exit_filter);
      connector.step = &exit;
    }
    for (const auto& [link, connector] : exits) name_exit(link, connector, wiring);
    return exits;
  }

  void name_exit(const Link& link, Connector connector, Route::Wiring& wiring) const {
    const bool is_route = link.kind == Link::Kind::route;
    const Plan::Component& target =
        (is_route ? assembly_.routes : assembly_.points)[link.index].planned;
    const std::string within = is_route ? "/" + connector.step->exit_filter : "";
    wiring.exits.insert_or_assign(names::folded(target.name + within), connector);
    for (const std::string& former : target.former_names) {
      wiring.exits.emplace(names::folded(former + within), connector);
    }
  }

  void wire(const Named& named) {
    const Plan::Route& planned = plan_.routes[named.index];
    RouteDeclaration& declared = declarations_.routes[named.index];
    bind_fields(planned, declared);
    Route::Wiring wiring;
    wiring.steps.resize(planned.steps.size());
    const std::map<Link, Connector> exits = add_exits(named.index, wiring);
    const auto connect = [&](const Plan::Links& links) {
      Connectors connectors;
      for (const Link& link : links) {
        connectors.add(link.kind == Link::Kind::filter
                           ? Connector{.step = &wiring.steps[link.index]}
                           : exits.at(link));
      }
      return connectors;
    };
    for (const std::size_t index : planned.order) {
      Step& step = *wiring.filters.emplace_back(&wiring.steps[index]);
      step.filter = std::move(declared.filters[index].filter);
      step.only_reads = step.filter->only_reads();
      step.may_parse = declared.finder.has_value();
      step.name = planned.steps[index].name;
      step.next = connect(planned.steps[index].next);
      step.on_error = connect(planned.steps[index].on_error);
      std::ranges::transform(planned.steps[index].cases, std::back_inserter(step.cases), connect);
    }
    wiring.entry = connect(planned.entry);
    named.route().install(std::move(wiring));
  }

  Assembly& assembly_;
  const Plan& plan_;
  Declarations& declarations_;
  const Assembly* former_;
  const std::vector<std::unique_ptr<Worker>>& workers_;
  std::set<std::size_t> undivided_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> doors_;  // By point and route.
};

/// What a predecessor has sent counts, so that a reload is no way round a throttle.
void carry_throttles(Assembly& assembly, const Legacy& legacy) {
  for (const Legacy::Record& record : legacy.records) {
    if (record.former == nullptr || record.name.kind != ComponentKind::point) continue;
    const Named* heir = assembly.recall(record.name.kind, record.name.component);
    if (heir == nullptr || heir->lines.empty() || record.former->lines.empty()) continue;
    output_of(heir->lines[0]).set_throttle(output_of(record.former->lines[0]).throttle());
  }
  for (Named& point : assembly.points) apply_throttle(point, Direction::out, point.throttles[1]);
}

}  // namespace

void build(Assembly& assembly, Declarations& declarations, const Legacy& legacy,
           const Assembly* former, const std::vector<std::unique_ptr<Worker>>& workers) {
  Builder(assembly, declarations, former, workers).run(legacy);
  carry_throttles(assembly, legacy);
  assembly.apply_priorities(workers);
}

void apply_throttle(Named& point, Direction direction, const ThrottleOptions& options) {
  point.throttles.at(static_cast<std::size_t>(direction)) = options;
  if (direction == Direction::in && point.input) point.input->set_throttle(options);
  if (direction == Direction::in || point.lines.empty()) return;

  const Clock& clock = point.lines[0].stage->worker().clock();
  std::shared_ptr<SharedThrottle> shared =
      is_limited(options) ? output_of(point.lines[0]).throttle() : nullptr;
  if (shared) {
    shared->throttle.retune(options, clock);
  } else if (is_limited(options)) {
    shared =
        std::make_shared<SharedThrottle>(Throttle(options, Direction::out, clock, clock.last()));
  }
  for (const Line& line : point.lines) {
    if (!line.is_tier) output_of(line).set_throttle(shared);
  }
}

}  // namespace segue
