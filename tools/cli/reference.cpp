#include <algorithm>
#include <iostream>
#include <memory>
#include <utility>
#include <vector>

#include "tools/cli/commands.hpp"
#include "tools/cli/grammar.hpp"

namespace segue::cli {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::string roff(std::string_view words) {
  std::string line = "\\&";
  for (const char letter : words) {
    if (letter == '-' || letter == '\\') line += '\\';
    line += letter == '\n' ? ' ' : letter;
  }
  return line;
}

void describe_command(const std::string& name, const CLI::App& command) {
  std::cout << ".SS " << roff(name) << '\n' << roff(command.get_description()) << ".\n";
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    const bool takes_value = option->nonpositional() && option->get_items_expected_max() > 0;
    std::cout << ".TP\n.B " << roff(option->get_name(false, true))
              << (takes_value ? " \\fIVALUE" : "") << '\n'
              << roff(option->get_description()) << '\n';
  }
}

int print_manual(const CLI::App& app) {
  std::cout << R"(.TH SEGUE 1 "" "segue )" SEGUE_VERSION R"("
.SH NAME
segue \- route HL7, JSON and XML between systems
.SH SYNOPSIS
.B segue
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Segue takes messages from points, passes them through routes of filters, and delivers them in order.
By default each is on disk before it is acknowledged. Begin with
.BR "segue init" .
.SH COMMANDS
)";
  for (const CLI::App* command : commands_of(app)) {
    const std::string name = "segue " + command->get_name();
    describe_command(name, *command);
    for (const CLI::App* inner : commands_of(*command))
      describe_command(name + " " + inner->get_name(), *inner);
  }
  std::cout << R"(.SH EXIT STATUS
0 is success, 1 a failure that was reported, and 2 wrong usage.
.SH FILES
.TP
.I /etc/segue/segue.toml
The configuration of the packaged service, whose data is in
.IR /var/lib/segue .
.TP
.I /usr/share/doc/segue/
The manual, and examples.
)";
  return exit_success;
}

/// The last word is the one being typed.
int print_completions(const CLI::App& app, std::vector<std::string> words) {
  const std::string begun = words.empty() ? "" : words.back();
  if (!words.empty()) words.pop_back();
  const CLI::App* place = &app;
  for (const std::string& word : words) {
    const std::vector<const CLI::App*> inner = commands_of(*place);
    if (const auto named = std::ranges::find(inner, word, &CLI::App::get_name);
        named != inner.end())
      place = *named;
  }
  std::vector<std::string> choices;
  for (const CLI::App* command : commands_of(*place)) choices.push_back(command->get_name());
  for (const CLI::Option* option : place->get_options()) {
    if (begun.starts_with('-') && option->nonpositional()) choices.push_back(option->get_name());
  }
  for (const std::string& choice : choices) {
    if (choice.starts_with(begun)) std::cout << choice << '\n';
  }
  return exit_success;
}

}  // namespace

void add_reference_commands(CLI::App& app, Action& chosen) {
  app.add_subcommand("manual")->group("")->callback(
      [&] { chosen = [&app] { return print_manual(app); }; });
  const auto words = std::make_shared<std::vector<std::string>>();
  app.add_subcommand("complete")
      ->group("")
      ->callback([&, words] { chosen = [&app, words] { return print_completions(app, *words); }; })
      ->add_option("WORD", *words);
}

}  // namespace segue::cli
