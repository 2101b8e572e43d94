#include <algorithm>
#include <memory>
#include <string>

#include "tools/cli/grammar.hpp"
#include "tools/cli/measuring.hpp"
#include "tools/config/values.hpp"

namespace segue::cli {
namespace {

/// Only one command is ever given, so all share one of each.
struct Arguments {
  Target target;
  QueueOptions queue;
  DumpOptions dump;
  ThrottleChange throttle;
  TopOptions top;
  std::string word;
  std::string priority;
  bool skip = false;
};

CLI::Validator requiring(bool (*holds)(const std::string&), const std::string& what) {
  return {[holds, what](const std::string& written) {
            return holds(written) ? "" : written + " is not " + what;
          },
          ""};
}

bool is_id(const std::string& written) {
  return !written.empty() && written.size() < 20 &&
         written.find_first_not_of("0123456789") == std::string::npos;
}
bool is_count(const std::string& written) { return is_id(written) && written[0] != '0'; }
bool is_assignment(const std::string& written) {
  return written.find('=') != std::string::npos && written[0] != '=';
}
bool is_age(const std::string& written) { return config::parse_duration(written).has_value(); }

class Grammar {
 public:
  explicit Grammar(Action& chosen) : chosen_(chosen) {}

  void add_to(CLI::App& app) {
    add_json(add(app, "status", "Show every route and point of the running engine",
                 [](Arguments& given) { return status(given.target); }));
    CLI::App& live =
        add_json(add(app, "top", "Watch workers, routes and points, and the bottleneck",
                     [](Arguments& given) { return top(given.target, given.top); }));
    add_duration(live, "--interval", given_->top.interval, "Between readings (default 1s)");
    live.add_flag("--once", given_->top.once, "Print one reading, as when not on a terminal");
    add_json(add(app, "doctor", "Check this host, and say how to mend what does not suit",
                 [](Arguments& given) { return examine(given.target); }));
    add_steering(app);
    add_queue(app, "errors", "The error queue");
    add_queue(app, "held", "The hold queue");
    add_queue(app, "queue", "The queue of a route or output, which must be stopped for changes");
    add_journal(*app.add_subcommand("journal", "Check, read or repair the journal")
                     ->require_subcommand(0, 1));
    add(app, "backup", "Copy the journal to a new data directory, while running or not",
        [](Arguments& given) { return backup(given.target, given.word); })
        .add_option("DIR", given_->word, "Where the copy goes")
        ->required();
  }

 private:
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& about,
                std::function<int(Arguments&)> run) {
    CLI::App& command = *parent.add_subcommand(name, about);
    command.callback([&chosen = chosen_, given = given_, run = std::move(run)] {
      chosen = [given, run] { return run(*given); };
    });
    CLI::Option* config = command.add_option("--config", given_->target.config,
                                             "The engine's configuration (default segue.toml)");
    command
        .add_option("--data-dir", given_->target.data_dir,
                    "Its data directory, in place of --config")
        ->excludes(config);
    return command;
  }

  CLI::App& add_json(CLI::App& command) {
    command.add_flag("--json", given_->target.json, "Print one JSON object a line");
    return command;
  }

  CLI::App& add_name(CLI::App& command) {
    command.add_option("NAME", given_->word, "Folder/Name, or #Locker/Folder/Name")->required();
    return command;
  }

  void add_steering(CLI::App& app) {
    add_name(add(app, "start", "Start a route or point",
                 [](Arguments& given) { return start(given.target, given.word, given.skip); }))
        .add_flag("--skip", given_->skip,
                  "Let messages overtake the failed one that stopped the route");
    add_name(add(app, "stop", "Stop a route or point; messages for it wait",
                 [](Arguments& given) { return stop(given.target, given.word); }));
    add(app, "reload", "Apply the changed configuration",
        [](Arguments& given) { return reload(given.target); });
    add_json(add_name(add(app, "uses",
                          "List the routes that a router or other point leads to, or is fed by",
                          [](Arguments& given) { return uses(given.target, given.word); })));
    add_name(add(app, "priority", "Change a route's priority until the next reload",
                 [](Arguments& given) {
                   return set_priority(given.target, given.word, given.priority);
                 }))
        .add_option("PRIORITY", given_->priority,
                    "low, below-normal, normal, above-normal, high or realtime")
        ->required();

    ThrottleChange& change = given_->throttle;
    CLI::App& throttle = add_name(add(
        app, "throttle", "Change a point's throttle until the next reload",
        [](Arguments& given) { return set_throttle(given.target, given.word, given.throttle); }));
    throttle.add_option("DIRECTION", change.direction, "in or out")->required();
    CLI::Option* per = throttle.add_option("--per", change.per, "The period, such as 1s or 1m");
    CLI::Option_group& limit = *throttle.add_option_group("Limit");
    limit.add_option("--messages", change.messages, "In each period")->needs(per);
    limit.add_flag("--off")->description("No limit");
    limit.require_option(1);
    throttle.add_option("--behavior", change.behavior, "bursty (the default) or linear");
    throttle.add_flag("--per-connection", change.per_connection, "For each connection by itself");
  }

  void add_journal(CLI::App& journal) {
    add_json(add(journal, "verify", "Check every byte, and say where any damage is",
                 [](Arguments& given) { return verify_journal(given.target); }));
    add_json(add(journal, "salvage",
                 "Keep all that can be read of a damaged journal, and list the rest",
                 [](Arguments& given) { return salvage_journal(given.target); }));
    CLI::App& dump = add_json(add(journal, "dump", "Print every record", [](Arguments& given) {
      return dump_journal(given.target, given.dump);
    }));
    dump.add_option("--id", given_->dump.message, "Only those about this message");
    dump.add_flag("--bodies", given_->dump.bodies, "With the bodies of messages");
  }

  CLI::App& add_action(CLI::App& group, const std::string& action, const std::string& about) {
    CLI::App& command =
        add_json(add(group, action, about, [action, queue = group.get_name()](Arguments& given) {
          given.queue.queue = queue;
          given.queue.action = action;
          return work_on_queue(given.target, given.queue);
        }));
    if (group.get_name() == "queue") {
      command.add_option("NAME", given_->queue.name, "The route or output")->required();
    }
    CLI::Option* ids =
        command.add_option("ID", given_->queue.ids, "Messages")->check(requiring(is_id, "an id"));
    if (action == "show") {
      ids->required()->expected(1);
    } else {
      add_filters(command);
    }
    return command;
  }

  void add_filters(CLI::App& command) {
    const auto add_filter = [&](const char* option, const char* field, const char* about) {
      return command.add_option(option)->description(about)->type_name("TEXT")->each(
          [given = given_, field](const std::string& value) {
            given->queue.filters[field] = value;
          });
    };
    add_filter("--component", "component", "Only those of this route or point");
    add_filter("--cause", "cause", "Only those with this in their cause");
    add_filter("--text", "text", "Only those with this in their body");
    const CLI::Validator age = requiring(is_age, "an age such as 30m, 2h or 7d");
    add_filter("--newer-than", "newer_than", "Only those that came here within this time")
        ->check(age);
    add_filter("--older-than", "older_than", "Only those that have been here longer")->check(age);
    add_assignments(command, "--property", given_->queue.properties,
                    "Only those with this NAME=VALUE");
  }

  static void add_assignments(CLI::App& command, const char* option,
                              std::vector<std::string>& values, const char* about) {
    command.add_option(option, values, about)
        ->allow_extra_args(false)
        ->check(requiring(is_assignment, "NAME=VALUE"));
  }

  CLI::App& add_change(CLI::App& group, const std::string& action, const std::string& about) {
    CLI::App& command = add_action(group, action, about);
    command.add_flag("--all", given_->queue.all, "Every message");
    command.parse_complete_callback([given = given_] {
      const QueueOptions& queue = given->queue;
      if (!queue.all && queue.ids.empty() && queue.filters.empty() && queue.properties.empty()) {
        throw CLI::RequiredError("An ID, a filter or --all");
      }
    });
    return command;
  }

  void add_queue(CLI::App& app, const std::string& name, const std::string& about) {
    QueueOptions& queue = given_->queue;
    CLI::App& group = *app.add_subcommand(name, about)->require_subcommand(0, 1);
    add_action(group, "list", "List or search messages, oldest first")
        .add_option("--limit", queue.limit, "No more than this many")
        ->check(requiring(is_count, "a number from 1"));
    add_action(group, "show", "Show one message")
        .add_flag("--raw", queue.raw, "Print only its body, byte for byte");
    add_change(group, "download", "Save each body as ID.msg")
        .add_option("--to", queue.to, "The directory")
        ->required();

    CLI::App& edit = add_change(group, "edit", "Change a body, or properties");
    edit.add_option_function<std::string>(
        "--body", [&queue](const std::string& file) { queue.body_file = file; },
        "A file with the new body");
    edit.add_flag("--raw", queue.raw, "Take that file byte for byte, even if it is HL7");
    add_assignments(edit, "--set", queue.set, "NAME=VALUE; repeat it for a list");
    edit.add_option("--unset", queue.unset, "A property to remove")->allow_extra_args(false);

    if (name == "errors") {
      add_change(group, "reprocess", "Try again at the filter or point where they failed");
    }
    if (name == "held") {
      add_change(group, "release", "Let them go on from where they were held").alias("reprocess");
    }
    add_change(group, "reinject", "Send them to the routes of their original input");
    add_change(group, "redirect", "Send them to another route or point")
        .add_option("--to", queue.to, "The route or point")
        ->required();
    add_change(group, "delete", "Delete them");
  }

  Action& chosen_;
  std::shared_ptr<Arguments> given_ = std::make_shared<Arguments>();
};

}  // namespace

void add_operator_commands(CLI::App& app, Action& chosen) { Grammar(chosen).add_to(app); }

}  // namespace segue::cli
