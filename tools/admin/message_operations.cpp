#include <algorithm>
#include <array>
#include <stdexcept>

#include <segue/text.hpp>

#include "kernel/routing/names.hpp"
#include "tools/admin/criteria.hpp"
#include "tools/admin/operations.hpp"
#include "tools/config/profile.hpp"

namespace segue::admin {
namespace {

constexpr std::size_t most_matches = 1000;
constexpr std::size_t most_properties_searched = 32;

/// In the order of `history::Event`.
constexpr std::array<std::string_view, 13> event_words{
    "admitted",  "derived", "changed", "edited",  "queued",  "failed", "held",
    "delivered", "dropped", "split",   "deleted", "batched", "left"};

std::string_view word_of(history::Event event) {
  return event_words.at(static_cast<std::size_t>(event));
}

history::Event state_of(const std::string& word) {
  const auto states =
      std::span(event_words).subspan(static_cast<std::size_t>(history::Event::queued));
  const auto found = std::ranges::find(states, text::lower(word));
  if (found != states.end()) return static_cast<history::Event>(&*found - event_words.data());
  std::string choices;
  for (const std::string_view state : states)
    choices += text::join(choices.empty() ? "" : ", ", state);
  throw std::invalid_argument("state must be one of " + choices);
}

const history::Index& index_of(const Call& call) {
  if (call.service.index != nullptr) return *call.service.index;
  throw std::logic_error(
      R"(there is no history to search, as durability is "memory" or search_index is false)");
}

/// Its bytes would tell of other lockers' traffic.
Json describe_lag(const Call& call) {
  const history::Lag lag = index_of(call).lag();
  return {{"ns", lag.time.count()}, {"bytes", call.sees_all() ? Json(lag.bytes) : Json()}};
}

Json describe_step(const history::Step& step) {
  return {{"event", word_of(step.event)},
          {"time", to_text(step.time)},
          {"component", step.component},
          {"kind", to_text(step.kind)},
          {"filter", step.filter},
          {"cause", step.cause},
          {"reply", step.reply},
          {"bytes", step.bytes},
          {"is_entrance", step.entrance.has_value()}};
}

/// History may know a name that the topology no longer has, so any name will do. A message never
/// stops at an input router, which therefore stands for its routes. Returns whether it is in use.
bool add_places(const Call& call, history::Query& query) {
  const std::string given = call.name("component", Right::view);
  std::string_view rest = given;
  const std::optional<ComponentKind> kind = names::take_kind(rest);
  const std::string name = names::absolute(Topology::main_locker, rest);
  const auto add = [&, profiles = call.service.profiles()](ComponentKind its,
                                                           const std::string& place) {
    query.components.emplace_back(its, place);
    for (const std::string& former : profiles->of(its, place).former_names)
      query.components.emplace_back(its, former);
  };
  if (kind != ComponentKind::point) add(ComponentKind::route, name);
  if (kind != ComponentKind::route) add(ComponentKind::point, name);
  const Graph graph = call.engine().graph();
  const auto is_named = [&name](const Graph::Node& node) {
    return text::equal_but_for_case(node.name, name);
  };
  for (const Graph::Edge& edge : graph.edges) {
    const Graph::Node& from = graph.nodes[edge.from];
    const Graph::Node& to = graph.nodes[edge.to];
    if (kind != ComponentKind::route && from.kind == Graph::Node::Kind::router &&
        to.kind == Graph::Node::Kind::route && is_named(from)) {
      add(ComponentKind::route, to.name);
    }
  }
  return std::ranges::any_of(graph.nodes, is_named);
}

history::Query query_of(const Call& call) {
  const Json& request = call.request;
  history::Query query{.lockers = call.visible_lockers(),
                       .value = std::string(text::trim(request.value("value", ""))),
                       .text = request.value("text", "")};
  read_times_and_properties(request, query);
  if (query.properties.size() > most_properties_searched) {
    throw std::invalid_argument(
        text::join("a search has ", most_properties_searched, " properties at most"));
  }
  if (request.contains("state")) query.state = state_of(request["state"]);
  if (request.contains("cursor")) query.cursor = id_of(request["cursor"]);
  query.limit = std::min(request.value("limit", query.limit), most_matches);
  return query;
}

Json search_history(const Call& call) {
  Json answer{{"messages", Json::array()}, {"lag", describe_lag(call)}};
  history::Query query = query_of(call);
  const bool is_sound = call.request.value("component", "").empty() || add_places(call, query);
  const history::Matches matches = index_of(call).search(query);
  if (!is_sound && matches.found.empty() && !matches.cursor && !call.request.contains("cursor")) {
    std::ignore =
        call.engine().status(call.name("component", Right::view));  // It says what is wrong.
  }
  for (const auto& [id, state, last, headline, properties] : matches.found) {
    answer["messages"].push_back({{"id", id_to_json(id)},
                                  {"state", word_of(state)},
                                  {"last", describe_step(last)},
                                  {"headline", to_json(headline)},
                                  {"properties", properties_of(properties)}});
  }
  if (matches.cursor) answer["cursor"] = std::to_string(*matches.cursor);
  return answer;
}

Json describe_link(const std::optional<history::Link>& link) {
  if (!link) return nullptr;
  if (link->locker.empty()) return {{"locked", true}};
  return {{"locked", false}, {"locker", link->locker}, {"step", link->step}};
}

[[noreturn]] void deny_knowing(const Call& call, const std::string& what) {
  const auto lag = std::chrono::floor<std::chrono::seconds>(index_of(call).lag().time);
  throw std::invalid_argument(
      text::join("history has no ", what,
                 lag.count() > 1 ? ", but its index is " + text::duration(lag) + " behind" : ""));
}

Json show_path(const Call& call) {
  const MessageId id = id_of(call.request["id"]);
  const history::Path path = index_of(call).path(id, call.visible_lockers());
  if (path.stays.empty()) deny_knowing(call, text::join("message ", id));
  Json answer{{"stays", Json::array()}, {"has_more", path.has_more}, {"lag", describe_lag(call)}};
  for (const history::Stay& stay : path.stays) {
    Json steps = Json::array();
    std::ranges::transform(stay.steps, std::back_inserter(steps), describe_step);
    answer["stays"].push_back({{"id", id_to_json(stay.id)},
                               {"locker", stay.locker},
                               {"state", word_of(stay.state)},
                               {"parent", id_to_json(stay.parent)},
                               {"batch", id_to_json(stay.batch)},
                               {"from", describe_link(stay.from)},
                               {"to", describe_link(stay.to)},
                               {"first_step", stay.first_step},
                               {"steps", std::move(steps)}});
  }
  return answer;
}

history::Content content_for(const Call& call, std::size_t usual_step = 0) {
  const MessageId id = id_of(call.request["id"]);
  const std::size_t step = call.request.value("step", usual_step);
  std::optional<history::Content> content =
      index_of(call).content(id, step, call.visible_lockers());
  if (!content) deny_knowing(call, text::join("step ", step, " of message ", id));
  // Steps are numbered as each user sees them, and anew once the first are forgotten.
  const std::string time = to_text(content->step.time);
  call.findings["step"] = {{"component", content->step.component}, {"time", time}};
  if (call.request.value("time", time) != time) {
    throw std::logic_error("the path has changed since it was shown; open it again");
  }
  return std::move(*content);
}

std::size_t first_entrance(const Call& call) {
  const MessageId id = id_of(call.request["id"]);
  for (const history::Stay& stay : index_of(call).path(id, call.visible_lockers()).stays) {
    const auto found = std::ranges::find_if(
        stay.steps, [](const history::Step& step) { return step.entrance.has_value(); });
    if (stay.id == id && found != stay.steps.end())
      return stay.first_step + static_cast<std::size_t>(found - stay.steps.begin());
  }
  return 0;
}

Json show_content(const Call& call) {
  const auto [step, body, properties] = content_for(call);
  Json answer{{"step", describe_step(step)}, {"properties", properties_of(properties)}};
  const std::string charset =
      answer["properties"].value(BuiltInKeys::charset, Json::array({""}))[0];
  answer["headline"] = to_json(history::headline_of(body, charset));
  call.request.value("decode", false) ? put_text(answer, body, charset) : put_body(answer, body);
  return answer;
}

Json resend(const Call& call) {
  const auto [step, body, properties] = content_for(call, first_entrance(call));
  const bool is_aimed = call.request.contains("to");
  if (!is_aimed && !step.entrance) {
    throw std::invalid_argument(
        "at that step it was not entering a route or point; pick another step, or say where to");
  }
  call.require(Right::operate, step.component);
  const std::string place = is_aimed ? call.name("to", Right::operate)
                                     : text::join(names::prefix_of(step.kind), step.component);

  constexpr std::string_view resent_from = "message:ResentFrom";
  const auto original = call.request["id"].get<std::string>();
  std::vector<Property> kept{{Key(resent_from), original}};
  for (const auto& [name, value] : properties) {
    if (name != BuiltInKeys::hops && name != BuiltInKeys::resent && name != resent_from)
      kept.push_back({Key(name), value});
  }
  const Direction direction = is_aimed ? Direction::out : step.entrance.value_or(Direction::out);
  return {{"new_id", id_to_json(call.engine().inject(place, direction, body, kept))}};
}

}  // namespace

void add_message_operations(Operations& operations) {
  operations["messages/search"] = {"Search history, latest first",
                                   search_history,
                                   "Matches",
                                   Audit::look,
                                   {},
                                   {"value", "properties", "text", "component", "state", "since",
                                    "before", "newer_than", "older_than", "limit", "cursor"}};
  operations["messages/show"] = {
      "The path of a message and its relatives", show_path, "Path", Audit::look, {"id"}};
  operations["messages/content"] = {"A message as it was after one step",
                                    show_content,
                                    "Content",
                                    Audit::look,
                                    {"id"},
                                    {"step", "decode"}};
  operations["messages/resend"] = {"Send it again, as it was after one step, under a new id",
                                   resend,
                                   "Resent",
                                   Audit::change,
                                   {"id"},
                                   {"step", "time", "to"}};
}

}  // namespace segue::admin
