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
  MessageOptions messages;
  UserOptions user;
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
  return written.contains('=') && written[0] != '=';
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
    add_messages(
        *app.add_subcommand("messages", "Search history, follow a message, or send it again")
             ->require_subcommand(0, 1));
    add_users(*app.add_subcommand("user", "Manage who may use the console and the API")
                   ->require_subcommand(0, 1));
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

  /// An option or argument that goes to the API as it is.
  static CLI::Option* add_field(CLI::App& command, const char* option,
                                std::map<std::string, std::string>& fields, const char* field,
                                const char* about) {
    return command.add_option(option)->description(about)->type_name("TEXT")->each(
        [&fields, field](const std::string& value) { fields[field] = value; });
  }

  static void add_times(CLI::App& command, std::map<std::string, std::string>& fields) {
    const CLI::Validator age = requiring(is_age, "an age such as 30m, 2h or 7d");
    add_field(command, "--newer-than", fields, "newer_than",
              "Only those of the last 30m, 2h or the like")
        ->check(age);
    add_field(command, "--older-than", fields, "older_than", "Only those from before that")
        ->check(age);
    add_field(command, "--since", fields, "since",
              "Only those from this time on, as 2027-01-31T08:00:00Z");
    add_field(command, "--before", fields, "before", "Only those from before this time");
  }

  void add_messages(CLI::App& group) {
    MessageOptions& options = given_->messages;
    CLI::App& search = add_json(
        add(group, "search", "List messages, the one that moved last first",
            [](Arguments& given) { return search_messages(given.target, given.messages); }));
    add_field(search, "VALUE", options.fields, "value",
              "A patient's id or family name, a control id, or the value of any property");
    add_field(search, "--component", options.fields, "component",
              "Only those that have been at this route or point");
    add_field(search, "--state", options.fields, "state",
              "queued, failed, held, delivered, dropped, split, deleted, batched or left");
    add_field(search, "--text", options.fields, "text", "Only those with this in their body");
    add_times(search, options.fields);
    add_assignments(search, "--property", options.properties, "Only those with this NAME=VALUE");
    search.add_option("--limit", options.limit, "No more than this many (default 100)")
        ->check(requiring(is_count, "a number from 1"));

    CLI::App& show =
        add_json(add(group, "show", "Show a message's path, or with --step its content",
                     [](Arguments& given) { return show_message(given.target, given.messages); }));
    show.add_flag("--raw", options.raw, "Print only its body, byte for byte");
    CLI::App& resend =
        add_json(add(group, "resend", "Send a message again, under a new id", [](Arguments& given) {
          return resend_message(given.target, given.messages);
        }));
    add_field(resend, "--to", options.fields, "to", "A route or point (default: that of the step)");
    for (CLI::App* command : {&show, &resend}) {
      add_field(*command, "ID", options.fields, "id", "The message")
          ->required()
          ->check(requiring(is_id, "an id"));
      command
          ->add_option_function<std::size_t>(
              "--step", [&options](std::size_t step) { options.step = step; },
              "As it was after this step; 0 is the first")
          ->check(requiring(is_id, "a number"));
    }
  }

  void add_users(CLI::App& group) {
    UserOptions& options = given_->user;
    const auto add_user_action = [&](const std::string& action, const char* about) {
      CLI::App& command = add(group, action, about, [action](Arguments& given) {
        given.user.action = action;
        return manage_users(given.target, given.user);
      });
      if (action != "list") command.add_option("NAME", options.name, "The user")->required();
      return &command;
    };
    add_json(*add_user_action("list", "List users, with their rights and tokens"));
    CLI::App* create = add_user_action(
        "add", "Add a user; the password is asked for, or read from standard input");
    for (CLI::App* command :
         {create,
          add_user_action("passwd", "Change a password, which ends that user's sessions")}) {
      command->add_flag("--generate", options.generate, "Make up a password, and print it");
    }
    for (CLI::App* command : {create, add_user_action("rights", "Replace a user's rights")}) {
      CLI::Option_group& rights =
          *command->add_option_group("Rights", "Repeat them for more lockers; '*' is all");
      rights.add_option("--view", options.view, "A locker to see")->allow_extra_args(false);
      rights.add_option("--operate", options.operate, "A locker to see and change")
          ->allow_extra_args(false);
      rights.require_option(1, 2);
    }
    add_user_action("remove", "Remove a user, with their sessions and tokens");
    for (CLI::App* command :
         {add_user_action("token", "Make an API token with the user's rights, and print it"),
          add_user_action("revoke", "Revoke an API token")}) {
      command->add_option("LABEL", options.label, "What the token is for")->required();
    }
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
    auto& filters = given_->queue.filters;
    add_field(command, "--component", filters, "component", "Only those of this route or point");
    add_field(command, "--cause", filters, "cause", "Only those with this in their cause");
    add_field(command, "--text", filters, "text", "Only those with this in their body");
    add_times(command, filters);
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
