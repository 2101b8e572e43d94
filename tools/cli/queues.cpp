#include <sys/stat.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <stdexcept>

#include <segue/text.hpp>

#include "tools/cli/message_file.hpp"
#include "tools/cli/remote.hpp"
#include "tools/files.hpp"

namespace segue::cli {
namespace {

constexpr std::size_t page_size = 5000;

class QueueCommand {
 public:
  QueueCommand(const Target& target, const QueueOptions& options)
      : remote_(target), options_(options), json_(target.json) {}

  int run() {
    if (options_.action == "show") return show();
    if (!options_.ids.empty()) require_ids();
    if (options_.action == "list") return list();
    return options_.action == "download" ? download() : change();
  }

 private:
  [[nodiscard]] Json post(const std::string& action, Json request) const {
    if (options_.queue == "queue") request["name"] = options_.name;
    return remote_.post(options_.queue + "/" + action, request);
  }

  [[nodiscard]] Json selection() const {
    Json request = Json::object();
    if (!options_.ids.empty()) request["ids"] = options_.ids;
    for (const auto& [field, value] : options_.filters) request[field] = value;
    if (!options_.properties.empty()) add_assignments(request["properties"], options_.properties);
    return request;
  }

  /// Visits pages of up to `limit` messages in all. Returns whether there were more.
  template <class Visit>
  [[nodiscard]] bool for_each_page(std::size_t limit, Visit visit) const {
    Json request = selection();
    for (std::uint64_t from = 0; limit > 0;) {
      request["from"] = from;
      request["limit"] = std::min(limit, page_size);
      const Json page = post("list", request);
      visit(page["messages"]);
      if (!page.contains("next")) return false;
      limit -= page["messages"].size();
      from = page["next"];
    }
    return true;
  }

  void require_ids() const {
    std::set missing(options_.ids.begin(), options_.ids.end());
    std::ignore = for_each_page(missing.size(), [&missing](const Json& messages) {
      for (const Json& message : messages) missing.erase(message["id"].get<std::string>());
    });
    if (missing.empty()) return;
    throw std::runtime_error(text::join(
        "there is no message ", *missing.begin(), " in this queue",
        options_.filters.empty() && options_.properties.empty() ? "" : " that meets the filters",
        ", so nothing was done"));
  }

  [[nodiscard]] int list() const {
    const bool has_more = for_each_page(options_.limit, [this](const Json& messages) {
      if (json_) {
        for (const Json& message : messages) std::cout << admin::to_line(message) << '\n';
      } else if (options_.queue == "queue") {
        print_table(messages, {"id", "time", "bytes", "input"});
      } else {
        print_table(messages, {"id", "time", "bytes", "component", "filter", "cause"});
      }
    });
    if (has_more) std::cerr << "segue: there are more than these " << options_.limit << '\n';
    return exit_success;
  }

  [[nodiscard]] int show() const {
    const Json message = post("show", {{"id", options_.ids.front()}});
    if (json_ || options_.raw) {
      std::cout << (json_ ? admin::to_line(message) + "\n" : admin::body_of(message));
      return exit_success;
    }
    for (const char* field :
         {"id", "time", "arrival_time", "input", "component", "filter", "cause", "reply"}) {
      if (const std::string value = shown(message[field]); !value.empty()) {
        std::cout << field << ": " << value << '\n';
      }
    }
    print_content(message);
    return exit_success;
  }

  [[nodiscard]] int download() const {
    umask(S_IRWXG | S_IRWXO);
    const std::filesystem::path folder = options_.to;
    if (std::error_code error; create_directories(folder, error), error) {
      throw std::system_error(error, "cannot make " + folder.string());
    }
    std::size_t count = 0;
    std::ignore = for_each_page(options_.limit, [&](const Json& messages) {
      for (const Json& listed : messages) {
        const std::filesystem::path file = folder / (listed["id"].get<std::string>() + ".msg");
        write_file(file, admin::body_of(
                             post("show", {{"id", listed["id"]}, {"from", listed["position"]}})));
        ++count;
      }
    });
    return conclude(count);
  }

  [[nodiscard]] int change() const {
    Json request = selection();
    if (options_.all) request["all"] = true;
    if (options_.action == "redirect") request["to"] = options_.to;
    if (options_.body_file) {
      admin::put_body(request, read_body(*options_.body_file, options_.raw, Several::refuse));
    }
    for (const std::string& name : options_.unset) request["set"][name] = Json::array();
    if (!options_.set.empty()) add_assignments(request["set"], options_.set);
    return conclude(post(options_.action, request)["count"]);
  }

  [[nodiscard]] int conclude(std::size_t count) const {
    if (json_) {
      std::cout << Json{{"count", count}} << '\n';
    } else {
      std::cout << count << (count == 1 ? " message " : " messages ") << options_.action
                << (options_.action.ends_with('e') ? "d\n" : "ed\n");
    }
    return exit_success;
  }

  const Remote remote_;
  const QueueOptions& options_;
  const bool json_;
};

}  // namespace

int work_on_queue(const Target& target, const QueueOptions& options) {
  return QueueCommand(target, options).run();
}

}  // namespace segue::cli
