#include <algorithm>
#include <array>
#include <stdexcept>

#include <segue/charset.hpp>
#include <segue/text.hpp>

#include "tools/access/secrets.hpp"
#include "tools/admin/criteria.hpp"
#include "tools/admin/operations.hpp"

namespace segue::admin {
namespace {

constexpr std::size_t usual_page = 100;
constexpr std::size_t largest_page = 10'000;
constexpr std::size_t most_ids_audited = 10'000;

constexpr std::array<std::string_view, 9> criteria{"ids",    "component",  "cause",
                                                   "text",   "properties", "since",
                                                   "before", "newer_than", "older_than"};

std::string_view charset_of(const Message& message) {
  return message.get(assumed_charset).value_or("");
}

Selection selection_of(const Call& call, Right right) {
  const Json& request = call.request;
  Selection selection{.cause_contains = request.value("cause", "")};
  if (!request.value("component", "").empty()) selection.component = call.name("component", right);
  for (const Json& id : request.value("ids", Json::array())) selection.ids.push_back(id_of(id));
  read_times_and_properties(request, selection);
  const std::string text = request.value("text", "");
  if (text.empty() && call.caller.rights.everywhere() >= right) return selection;
  selection.accepts = [&call, right, has_text = !text.empty(),
                       needle = history::Needle(text)](const QueuedMessage& entry) {
    // One that is asked for by its id is not passed over in silence.
    if (call.request.contains("ids") && call.may(Right::view, entry.component))
      call.require(right, entry.component);
    return call.may(right, entry.component) &&
           (!has_text || needle.is_in(entry.message.body(), charset_of(entry.message)));
  };
  return selection;
}

/// An empty list or text, as from a script's unset variable, must not stand for every message.
void require_clear_selection(const Call& call) {
  const Json& request = call.request;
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
}

using Test = std::function<bool(const QueuedMessage&)>;

Selection selection_to_change(const Call& call, Test last_test = {}) {
  require_clear_selection(call);
  Selection selection = selection_of(call, Right::operate);
  selection.accepts = [&call, tests = std::array{selection.accepts, std::move(last_test)}](
                          const QueuedMessage& entry) {
    const auto fails = [&entry](const Test& test) { return test && !test(entry); };
    if (std::ranges::any_of(tests, fails)) return false;
    Json& ids = call.findings["selected"];
    if (ids.size() < most_ids_audited) ids.push_back(id_to_json(entry.message.id()));
    return true;
  };
  return selection;
}

Json describe_entry(const Call& call, const QueuedMessage& entry) {
  const Message& message = entry.message;
  return {{"id", std::to_string(message.id())},
          {"origin_id", std::to_string(message.origin_id())},
          {"time", to_text(entry.time)},
          {"arrival_time", to_text(message.arrival_time())},
          {"input", call.may(Right::view, entry.input) ? entry.input : ""},
          {"component", entry.component},
          {"kind", to_text(entry.kind)},
          {"filter", entry.filter},
          {"cause", entry.cause},
          {"position", entry.position},
          {"bytes", message.body().size()},
          {"headline", to_json(history::headline_of(message.body(), charset_of(message)))},
          {"properties", properties_of(message)}};
}

Json list(const Call& call, const Queue& queue) {
  Selection selection = selection_of(call, Right::view);
  selection.from = call.request.value("from", std::uint64_t{0});
  const std::size_t limit = std::min(call.request.value("limit", usual_page), largest_page);
  selection.limit = limit + 1;
  Json answer{{"messages", Json::array()}};
  queue.list(selection, [&](const QueuedMessage& entry) {
    if (answer["messages"].size() == limit) {
      answer["next"] = entry.position;
    } else {
      answer["messages"].push_back(describe_entry(call, entry));
    }
  });
  return answer;
}

Json show(const Call& call, const Queue& queue) {
  Selection selection = selection_of(call, Right::view);
  selection.ids = {id_of(call.request.at("id"))};
  selection.from = call.request.value("from", std::uint64_t{0});
  const std::vector<QueuedMessage> found = queue.list(selection);
  if (found.empty()) {
    throw std::invalid_argument(
        text::join("there is no message ", selection.ids[0], " in this queue"));
  }
  const Message& message = found[0].message;
  Json answer = describe_entry(call, found[0]);
  answer["reply"] = found[0].reply;
  answer["digest"] = access::digest_of(message.body());
  if (call.request.value("decode", false)) {
    put_text(answer, message.body(), charset_of(message));
  } else {
    put_body(answer, message.body());
  }
  return answer;
}

void replace_body(Message& message, const Json& request) {
  if (request.value("encoding", "") != "text") return message.set_body(body_of(request));
  try {
    charset::set_text(message, request["body"].get_ref<const std::string&>());
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(error.what());
  }
}

std::size_t edit(const Call& call, Queue queue) {
  const Selection selection = selection_to_change(call);
  const bool has_body = call.request.contains("body");
  if (has_body && selection.ids.size() != 1) {
    throw std::invalid_argument("a new body is for one message, by its id");
  }
  const auto set = call.request.value("set", Lists());
  if (!has_body && set.empty()) throw std::invalid_argument("there is nothing to change");
  const std::string digest = call.request.value("digest", "");
  return queue.edit(selection, [&](Message& message) {
    if (!digest.empty() && digest != access::digest_of(message.body())) {
      throw std::logic_error("someone has changed this message since it was shown; open it again");
    }
    for (const auto& [name, values] : set) {
      const Key key(name);
      message.erase(key);
      for (const std::string& value : values) message.add(key, value);
    }
    if (has_body) replace_body(message, call.request);  // Last, as a property can name its set.
  });
}

std::size_t reinject(const Call& call, Queue queue) {
  return queue.reinject(selection_to_change(call, [&call](const QueuedMessage& entry) {
    const bool is_allowed = call.may(Right::operate, entry.input);
    if (is_allowed || !call.request.contains("ids")) return is_allowed;
    throw Forbidden(text::join("message ", entry.message.id(),
                               " came in through a locker that you may not operate"));
  }));
}

std::size_t redirect(const Call& call, Queue queue) {
  return queue.redirect(selection_to_change(call), call.name("to", Right::operate));
}

std::size_t discard(const Call& call, Queue queue) {
  return queue.remove(selection_to_change(call));
}
std::size_t resume(const Call& call, Queue queue) {
  return queue.resume(selection_to_change(call));
}

/// The operations that each of the three kinds of queue has.
struct QueueKind {
  Operations& operations;
  std::string path;
  std::string title;
  Queue (*find)(const Call&, Right);
  FieldNames own_fields{};

  void add_all() const {
    add("list", "list or search", list,
        {.answer = "QueuePage", .audit = Audit::look, .optional = selecting({"from", "limit"})});
    add("show", "show one", show,
        {.answer = "QueuedContent",
         .audit = Audit::look,
         .required = {"id"},
         .optional = {"from", "decode"}});
    add_change("edit", "change a body or properties", edit, {},
               {"body", "encoding", "set", "digest"});
    add_change("reinject", "send to the original input", reinject);
    add_change("redirect", "send to a route or point", redirect, {"to"});
    add_change("delete", "delete", discard);
  }

  void add_change(const char* action, const char* about, std::size_t (*change)(const Call&, Queue),
                  FieldNames required = {}, FieldNames optional = {}) const {
    const auto count = [change](const Call& call, const Queue& queue) {
      return Json{{"count", change(call, queue)}};
    };
    optional.emplace_back("all");
    add(action, about, count,
        {.answer = "Count",
         .audit = Audit::change,
         .required = std::move(required),
         .optional = selecting(std::move(optional))});
  }

  template <class Run>
  void add(const char* action, const char* about, Run run, Operation operation) const {
    const Right right = operation.audit == Audit::change ? Right::operate : Right::view;
    operation.summary = text::join(title, ": ", about);
    operation.run = [find = find, right, run](const Call& call) {
      return run(call, find(call, right));
    };
    operation.required.insert(operation.required.end(), own_fields.begin(), own_fields.end());
    operations[path + "/" + action] = std::move(operation);
  }

  static FieldNames selecting(FieldNames fields) {
    fields.insert(fields.end(), criteria.begin(), criteria.end());
    return fields;
  }
};

}  // namespace

void add_queue_operations(Operations& operations) {
  const QueueKind errors{operations, "errors", "The error queue",
                         [](const Call& call, Right /*right*/) { return call.engine().errors(); }};
  errors.add_all();
  errors.add_change("reprocess", "try again where they failed", resume);

  const QueueKind held{operations, "held", "The hold queue",
                       [](const Call& call, Right /*right*/) { return call.engine().held(); }};
  held.add_all();
  held.add_change("release", "let them go on", resume);

  const auto of_component = [](const Call& call, Right right) {
    return call.engine().queue(call.name("name", right));
  };
  QueueKind{operations, "queue", "The queue of a route or output", of_component, {"name"}}
      .add_all();
}

}  // namespace segue::admin
