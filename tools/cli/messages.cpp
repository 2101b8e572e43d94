#include <iostream>

#include <segue/text.hpp>

#include "tools/cli/remote.hpp"

namespace segue::cli {
namespace {

Json request_of(const MessageOptions& options) {
  Json request = Json::object();
  for (const auto& [field, value] : options.fields) request[field] = value;
  if (!options.properties.empty()) add_assignments(request["properties"], options.properties);
  if (options.step) request["step"] = *options.step;
  return request;
}

void mention_lag(const Json& answer) {
  const auto lag = std::chrono::floor<std::chrono::seconds>(
      std::chrono::nanoseconds(answer["lag"]["ns"].get<std::int64_t>()));
  if (lag.count() > 1) {
    std::cerr << "segue: the index is " << text::duration(lag)
              << " behind, so later events are missing\n";
  }
}

Json row_of_match(const Json& match) {
  return {{"id", match["id"]},
          {"time", match["last"]["time"]},
          {"state", match["state"]},
          {"type", match["headline"]["type"]},
          {"patient", match["headline"]["patient_id"]},
          {"component", match["last"]["component"]}};
}

void print_stays(const Json& stays) {
  Json rows = Json::array();
  for (const Json& stay : stays) {
    std::size_t number = stay["first_step"];
    for (Json step : stay["steps"]) {
      step.update({{"id", stay["id"]}, {"step", number++}, {"note", step["cause"]}});
      if (step["event"] == "derived") step["note"] = "from " + shown(stay["parent"]);
      if (step["event"] == "batched") step["note"] = "into " + shown(stay["batch"]);
      rows.push_back(std::move(step));
    }
  }
  print_table(rows, {"id", "step", "time", "event", "component", "filter", "note"});
}

}  // namespace

int search_messages(const Target& target, const MessageOptions& options) {
  const Remote remote(target);
  Json request = request_of(options);
  Json rows = Json::array();
  Json page;
  for (std::size_t left = options.limit; left > 0; left -= page["messages"].size()) {
    request["limit"] = left;
    page = remote.post("messages/search", request);
    for (const Json& match : page["messages"]) {
      target.json ? void(std::cout << admin::to_line(match) << '\n')
                  : rows.push_back(row_of_match(match));
    }
    if (!page.contains("cursor")) break;
    request["cursor"] = page["cursor"];
  }
  print_table(rows, {"id", "time", "state", "type", "patient", "component"});
  if (page.contains("cursor"))
    std::cerr << "segue: there may be more than these " << options.limit << '\n';
  mention_lag(page);
  return exit_success;
}

int show_message(const Target& target, const MessageOptions& options) {
  const Remote remote(target);
  if (options.step || options.raw) {
    const Json content = remote.post("messages/content", request_of(options));
    if (target.json || options.raw) {
      std::cout << (target.json ? admin::to_line(content) + "\n" : admin::body_of(content));
    } else {
      print_content(content);
    }
    return exit_success;
  }
  const Json path = remote.post("messages/show", request_of(options));
  if (target.json) {
    for (const Json& stay : path["stays"]) std::cout << admin::to_line(stay) << '\n';
  } else {
    print_stays(path["stays"]);
  }
  if (path["has_more"]) std::cerr << "segue: it has more relatives than these\n";
  mention_lag(path);
  return exit_success;
}

int resend_message(const Target& target, const MessageOptions& options) {
  const Json answer = Remote(target).post("messages/resend", request_of(options));
  std::cout << (target.json ? admin::to_line(answer)
                            : "sent again as message " + shown(answer["new_id"]))
            << '\n';
  return exit_success;
}

}  // namespace segue::cli
