#include <CLI/CLI.hpp>

#include <csignal>
#include <exception>
#include <iostream>
#include <tuple>

#include <segue/text.hpp>

#include "tools/cli/commands.hpp"
#include "tools/cli/grammar.hpp"

namespace segue::cli {
namespace {

const CLI::Range& at_least_one() {
  static const CLI::Range range(std::int64_t{1}, std::int64_t{1'000'000'000'000}, "1 or more");
  return range;
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Report every problem in a configuration");
  command->add_option("FILE", options.file, "The configuration")->required();
  command->add_flag("--graphviz", options.graphviz, "Print the topology, for dot");
  return command;
}

CLI::App* add_test(CLI::App& app, TestOptions& options) {
  CLI::App* command =
      app.add_subcommand("test", "Pass files through the routes, with no sockets, disk or waiting");
  command->add_option("FILE", options.file, "The configuration")->required();
  command->add_option("--input", options.input, "The point where they come in")->required();
  command->add_option("MESSAGE_FILE", options.messages, "One message each")->required();
  command->add_flag("--raw", options.raw, "Take each file byte for byte, even if it is HL7");
  command->add_flag("--json", options.json, "Print one JSON object for each outcome");
  CLI::Option* expect = command->add_option("--expect", options.expected,
                                            "Compare with the results saved in this directory");
  command->add_flag("--update", options.update, "Save the results there instead")->needs(expect);
  return command;
}

CLI::App* add_send(CLI::App& app, SendOptions& options) {
  CLI::App* command = app.add_subcommand("send", "Send HL7 files over MLLP and print the replies");
  command->add_option("ADDRESS", options.address, "host:port")->required();
  command->add_option("FILE", options.files, "Files of one or more messages")->required();
  command->add_flag("--raw", options.raw, "Send each file as one message, byte for byte");
  command->add_option("--repeat", options.repeat, "Send everything this many times")
      ->check(at_least_one());
  command->add_option("--window", options.window, "Messages that may be unacknowledged (default 1)")
      ->check(at_least_one());
  add_duration(*command, "--timeout", options.timeout,
               "How long to wait for a connection or a reply (default 30s)");
  command->add_flag("-q,--quiet", options.quiet, "Print only the summary");
  return command;
}

CLI::App* add_listen(CLI::App& app, ListenOptions& options) {
  CLI::App* command = app.add_subcommand("listen", "Receive, acknowledge and print MLLP messages");
  command->add_option("ADDRESS", options.address, "host:port")->required();
  command->add_option("--count", options.count, "Exit after this many messages")
      ->check(at_least_one());
  command->add_flag("--raw", options.raw,
                    "Print the bytes as they came, with nothing between messages");
  command->add_flag("-q,--quiet", options.quiet, "Print only the summary");
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Segue, a message-passing and integration engine", "segue");
  app.require_subcommand(0, 1);  // With 1, a misspelt one would go unnamed.
  app.set_version_flag("--version", "segue " SEGUE_VERSION);

  Action chosen;
  const auto on = [&chosen](CLI::App* command, Action action) {
    return command->callback([&chosen, action = std::move(action)] { chosen = action; });
  };
  std::string file = "segue.toml";
  on(app.add_subcommand("init", "Write a commented configuration to start from"), [&] {
    return init(file);
  })->add_option("FILE", file, "Where to write it (default segue.toml)");
  on(app.add_subcommand("run", "Run the engine until SIGTERM or SIGINT"), [&] { return run(file); })
      ->add_option("FILE", file, "The configuration")
      ->required();
  CheckOptions check_options;
  on(add_check(app, check_options), [&] { return check(check_options); });
  TestOptions test_options;
  on(add_test(app, test_options), [&] { return test(test_options); });
  SendOptions send_options;
  on(add_send(app, send_options), [&] { return send(send_options); });
  ListenOptions listen_options;
  on(add_listen(app, listen_options), [&] { return listen(listen_options); });
  add_load_commands(app, chosen);
  add_operator_commands(app, chosen);
  add_reference_commands(app, chosen);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_success : exit_usage;
  }
  if (chosen) return chosen();
  std::cerr << app.help();
  return exit_usage;
}

}  // namespace
}  // namespace segue::cli

int main(int argc, char** argv) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // A closed log must not end the engine.
  try {
    return segue::cli::dispatch(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "segue: " << segue::text::printable(error.what()) << '\n';
    return segue::cli::exit_failure;
  }
}
