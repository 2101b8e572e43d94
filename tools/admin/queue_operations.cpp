#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/admin/operations.hpp"
#include "tools/config/values.hpp"

namespace segue::admin {
namespace {

using Lists = std::map<std::string, std::vector<std::string>>;

constexpr std::size_t usual_page = 100;
constexpr std::size_t largest_page = 10'000;

constexpr std::array<std::string_view, 7> criteria{"ids",        "component",  "cause",     "text",
                                                   "properties", "newer_than", "older_than"};

// As strings, since JavaScript's numbers cannot hold them.
MessageId id_of(const Json& value) {
  const auto written = value.get<std::string>();
  MessageId id = 0;
  const auto [stop, error] = std::from_chars(written.data(), written.data() + written.size(), id);
  if (error == std::errc() && stop == written.data() + written.size()) return id;
  throw std::invalid_argument(text::quote(written) + " is not the id of a message");
}

WallTime ago(const Json& value) {
  const auto length = config::parse_duration(value.get<std::string>());
  if (!length) throw std::invalid_argument("an age needs a unit, as in 30m, 2h or 7d");
  return std::chrono::system_clock::now() - *length;
}

Selection selection_of(const Json& request) {
  Selection selection{.component = request.value("component", ""),
                      .cause_contains = request.value("cause", ""),
                      .body_contains = request.value("text", "")};
  for (const Json& id : request.value("ids", Json::array())) selection.ids.push_back(id_of(id));
  for (const auto& [name, values] : request.value("properties", Lists())) {
    for (const std::string& value : values) selection.properties.emplace_back(name, value);
  }
  if (request.contains("newer_than")) selection.since = ago(request["newer_than"]);
  if (request.contains("older_than")) selection.before = ago(request["older_than"]);
  return selection;
}

/// An empty list or text, as from a script's unset variable, must not stand for every message.
Selection selection_to_change(const Json& request) {
  const auto is_given = [&](std::string_view field) { return request.contains(field); };
  const auto is_empty = [](const Json& value) {
    return value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
  };
  for (const std::string_view field : criteria) {
    if (is_given(field) &&
        (is_empty(request[field]) || std::ranges::any_of(request[field], is_empty))) {
      throw std::invalid_argument(text::join(field, " is empty, and would select too much"));
    }
  }
  if (!request.value("all", false) && std::ranges::none_of(criteria, is_given)) {
    throw std::invalid_argument("say which messages: by their ids, by a filter, or all");
  }
  return selection_of(request);
}

Json describe_entry(const QueuedMessage& entry) {
  return {{"id", std::to_string(entry.message.id())},
          {"origin_id", std::to_string(entry.message.origin_id())},
          {"time", to_text(entry.time)},
          {"arrival_time", to_text(entry.message.arrival_time())},
          {"input", entry.input},
          {"component", entry.component},
          {"filter", entry.filter},
          {"cause", entry.cause},
          {"position", entry.position},
          {"bytes", entry.message.body().size()},
          {"properties", properties_of(entry.message)}};
}

Json list(const Queue& queue, const Json& request) {
  Selection selection = selection_of(request);
  selection.from = request.value("from", std::uint64_t{0});
  const std::size_t limit =
      std::clamp<std::size_t>(request.value("limit", usual_page), 1, largest_page);
  selection.limit = limit + 1;
  Json answer{{"messages", Json::array()}};
  queue.list(selection, [&](const QueuedMessage& entry) {
    if (answer["messages"].size() == limit) {
      answer["next"] = entry.position;
    } else {
      answer["messages"].push_back(describe_entry(entry));
    }
  });
  return answer;
}

Json show(const Queue& queue, const Json& request) {
  const MessageId id = id_of(request.at("id"));
  const std::vector<QueuedMessage> found =
      queue.list({.ids = {id}, .from = request.value("from", std::uint64_t{0})});
  if (found.empty()) {
    throw std::invalid_argument(text::join("there is no message ", id, " in this queue"));
  }
  Json answer = describe_entry(found[0]);
  answer["reply"] = found[0].reply;
  put_body(answer, found[0].message.body());
  return answer;
}

std::size_t edit(Queue queue, const Json& request) {
  const Selection selection = selection_to_change(request);
  std::optional<std::string> body;
  if (request.contains("body")) body = body_of(request);
  if (body && selection.ids.size() != 1) {
    throw std::invalid_argument("a new body is for one message, by its id");
  }
  const auto set = request.value("set", Lists());
  if (!body && set.empty()) throw std::invalid_argument("there is nothing to change");
  return queue.edit(selection, [&](Message& message) {
    if (body) message.set_body(*body);
    for (const auto& [name, values] : set) {
      const Key key(name);
      message.erase(key);
      for (const std::string& value : values) message.add(key, value);
    }
  });
}

using FindQueue = Queue (*)(Engine&, const Json&);

void add_queue(Operations& operations, const std::string& path, FindQueue find,
               const std::vector<std::string_view>& own_fields, const std::string& resume_as) {
  const auto add = [&](const std::string& action, std::vector<std::string_view> fields, auto run) {
    fields.insert(fields.end(), own_fields.begin(), own_fields.end());
    operations[path + "/" + action] = {"POST", std::move(fields),
                                       [find, run](const Service& service, const Json& request) {
                                         return run(find(service.engine, request), request);
                                       }};
  };
  const auto selecting = [](std::vector<std::string_view> fields) {
    fields.insert(fields.end(), criteria.begin(), criteria.end());
    return fields;
  };
  const auto counting = [](auto change) {
    return [change](const Queue& queue, const Json& request) {
      return Json{{"count", change(queue, request)}};
    };
  };
  const auto plain = [&](std::size_t (Queue::*action)(const Selection&)) {
    return counting([action](Queue queue, const Json& request) {
      return (queue.*action)(selection_to_change(request));
    });
  };
  add("list", selecting({"from", "limit"}), list);
  add("show", {"id", "from"}, show);
  add("edit", selecting({"all", "body", "encoding", "set"}), counting(edit));
  add("reinject", selecting({"all"}), plain(&Queue::reinject));
  add("delete", selecting({"all"}), plain(&Queue::remove));
  add("redirect", selecting({"all", "to"}), counting([](Queue queue, const Json& request) {
        return queue.redirect(selection_to_change(request), request.at("to").get<std::string>());
      }));
  if (!resume_as.empty()) add(resume_as, selecting({"all"}), plain(&Queue::resume));
}

}  // namespace

void add_queue_operations(Operations& operations) {
  add_queue(
      operations, "errors", [](Engine& engine, const Json& /*request*/) { return engine.errors(); },
      {}, "reprocess");
  add_queue(
      operations, "held", [](Engine& engine, const Json& /*request*/) { return engine.held(); }, {},
      "release");
  add_queue(
      operations, "queue",
      [](Engine& engine, const Json& request) {
        return engine.queue(request.at("name").get<std::string>());
      },
      {"name"}, "");
}

}  // namespace segue::admin
