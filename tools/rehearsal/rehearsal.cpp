#include "tools/rehearsal/rehearsal.hpp"

#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include <segue/engine.hpp>
#include <segue/graph.hpp>
#include <segue/text.hpp>

#include "tools/rehearsal/stand_ins.hpp"

namespace segue::rehearsal {
namespace {

using admin::Json;

constexpr const char* door_name = "(test)";

/// Timers that may fire with no outcome, before what is left counts as stuck.
constexpr std::size_t patience = 10'000;

class Rehearsal {
 public:
  Rehearsal(config::Configuration configuration, const std::string& input, ScriptLog log) {
    Topology& topology = configuration.topology;
    const Graph graph = graph_of(topology);
    const std::size_t entrance = find_point(graph, input);
    entrance_ = graph.nodes[entrance].name;
    stand_in(topology.declarations(), host_point([this](const Message& message) {
               note("sent", message)["point"] = message.get_all(traced_path).back();
             }));
    forget_placement(topology.declarations());
    add_door(topology, graph, entrance);
    engine_.emplace(
        std::move(topology),
        EngineOptions{.store = in_memory,
                      .threads = Threads::none,
                      .workers = 1,
                      .max_router_sends = configuration.options.max_router_sends,
                      .error_queue_bytes = configuration.options.error_queue_bytes,
                      .stop_timeout = {},
                      .on_event =
                          [log = std::move(log)](const Event& event) {
                            if (event.is_scripted) log(event);
                          },
                      .trace = [this](const Message& message) { note("dropped", message); },
                      .clock = &clock_});
  }

  std::vector<Outcomes> run(const std::vector<std::string>& bodies) && {
    outcomes_.resize(bodies.size());
    Producer door = engine_->producer(door_);
    std::size_t sent = 0;
    for (std::size_t idle = 0; idle < patience; ++idle) {
      const std::size_t before = noted_;
      while (sent < bodies.size() && send(door, bodies[sent])) {
        numbers_[door.last_id()] = sent++;
        settle();
      }
      const std::optional<std::chrono::nanoseconds> wait = engine_->time_to_next_timer();
      if (!wait) break;
      clock_.advance(*wait);
      settle();
      if (noted_ > before) idle = 0;
    }
    engine_->stop();
    for (QueuedMessage& stuck : engine_->errors().list()) note_aside("stuck", stuck);
    for (; sent < bodies.size(); ++sent) {
      outcomes_[sent].push_back(
          {{"outcome", "stuck"}, {"point", entrance_}, {"error", "the input is held up"}});
    }
    return std::move(outcomes_);
  }

 private:
  /// An inlet beside the point, as a router or an output cannot be sent to.
  void add_door(Topology& topology, const Graph& graph, std::size_t entrance) {
    Declarations& declarations = topology.declarations();
    bool is_attached = false;
    for (const Graph::Edge& edge : graph.edges) {
      if (edge.from != entrance || graph.nodes[edge.to].kind != Graph::Node::Kind::route) continue;
      declarations.routes[edge.to - declarations.points.size()].inputs.emplace_back(door_name);
      is_attached = true;
    }
    if (!is_attached) throw std::invalid_argument("no route has " + entrance_ + " as an input");
    const PointDeclaration& point = declarations.points[entrance];
    topology.locker(point.locker).inlet(door_name, point.input);
    door_ = text::join("#", text::trim(point.locker), "/", door_name);
  }

  bool send(Producer& door, const std::string& body) const {
    Claim claim = door.claim(body.size());
    body.copy(claim.bytes().data(), body.size());
    claim.set(traced_path, entrance_);
    return door.commit(claim) == SendResult::sent;
  }

  void settle() {
    while (engine_->poll() > 0) {
    }
    for (auto [outcome, queue] :
         {std::pair("error", engine_->errors()), std::pair("held", engine_->held())}) {
      for (QueuedMessage& entry : queue.list()) note_aside(outcome, entry);
      queue.remove({});
    }
  }

  void note_aside(const char* outcome, QueuedMessage& entry) {
    Json& line = note(outcome, entry.message);
    if (entry.kind == ComponentKind::point) line["point"] = entry.component;
    line["error"] = entry.cause;
  }

  Json& note(const char* outcome, const Message& message) {
    ++noted_;
    Json line{{"outcome", outcome}, {"point", nullptr}};
    admin::put_body(line, message.body());
    line["properties"] = admin::properties_of(message);
    line["properties"].erase(std::string(traced_path.name()));
    line["properties"].erase(std::string(parsed_with.name()));
    line["error"] = nullptr;
    line["path"] = message.get_all(traced_path);
    if (const auto definition = message.get(parsed_with)) {
      line["definition"] = definition->substr(definition->find('/') + 1);
    }
    return outcomes_.at(numbers_.at(message.origin_id())).emplace_back(std::move(line));
  }

  std::string entrance_;
  std::string door_;
  std::map<MessageId, std::size_t> numbers_;
  std::vector<Outcomes> outcomes_;
  std::size_t noted_ = 0;
  ManualClock clock_;
  std::optional<Engine> engine_;
};

}  // namespace

std::vector<Outcomes> run(config::Configuration configuration, const std::string& input,
                          const std::vector<std::string>& bodies, ScriptLog log) {
  return Rehearsal(std::move(configuration), input, std::move(log)).run(bodies);
}

}  // namespace segue::rehearsal
