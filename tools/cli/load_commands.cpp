#include <charconv>
#include <cmath>
#include <iostream>
#include <map>
#include <memory>

#include <segue/message.hpp>
#include <segue/text.hpp>

#include "tools/cli/grammar.hpp"
#include "tools/cli/measuring.hpp"

namespace segue::cli {
namespace {

/// A number above zero, which may end in `k` or `M`.
double parse_amount(std::string_view written, double most) {
  double number = 0;
  const auto [stop, error] = std::from_chars(written.begin(), written.end(), number);
  const std::map<std::string, double> units{{"", 1}, {"k", 1e3}, {"m", 1e6}};
  const auto unit = units.find(text::lower({stop, written.end()}));
  if (error == std::errc() && unit != units.end()) number *= unit->second;
  if (error != std::errc() || unit == units.end() || std::isnan(number) || number < 0.001 ||
      number > most) {
    throw CLI::ValidationError(

        text::join("needs a number above 0, such as 500 or 20k, up to ", std::llround(most)));
  }
  return number;
}

template <class Count>
CLI::Option* add_count(CLI::App& command, const std::string& name, Count& count, double most,
                       const std::string& about) {
  return add_parsed(command, name, "N", about, [&count, most](const std::string& written) {
    count = static_cast<std::uint64_t>(std::ceil(parse_amount(written, most) - 1e-6));
  });
}

CLI::Option* add_word(CLI::App& command, const std::string& name, std::string& word,
                      const std::vector<std::string>& choices, const std::string& about) {
  return command.add_option(name, word, about)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// Reads `\r`, `\n`, `\t`, `\\` and `\xNN`.
std::string unescape(const std::string& written) {
  std::string bytes;
  for (std::string_view rest = written; !rest.empty();) {
    unsigned code = 0;
    const std::size_t simple = std::string_view("rnt\\").find(rest.size() > 1 ? rest[1] : ' ');
    if (rest[0] != '\\') {
      bytes += rest[0];
      rest.remove_prefix(1);
    } else if (simple != std::string_view::npos) {
      bytes += "\r\n\t\\"[simple];
      rest.remove_prefix(2);
    } else if (rest.size() >= 4 && rest[1] == 'x' &&
               std::from_chars(&rest[2], rest.data() + 4, code, 16).ptr == rest.data() + 4) {
      bytes += static_cast<char>(code);
      rest.remove_prefix(4);
    } else {
      throw CLI::ValidationError(written, R"(a backslash must begin \r, \n, \t, \\ or \xNN)");
    }
  }
  return bytes;
}

void add_messages(CLI::App& command, Messages& messages) {
  const auto parse_size = [&messages](const std::string& written) {
    messages.size = config::parse_size(written);
    if (!messages.size) messages.size = config::parse_size(written + "B");
    if (!messages.size || *messages.size > (std::size_t{256} << 20)) {
      throw CLI::ValidationError("needs a size such as 200 or 4KiB, up to 256MiB");
    }
  };
  add_parsed(command, "--size", "SIZE", "Of generated messages (default 1KiB)", parse_size);
  command.add_flag("--raw", messages.raw,
                   "Take each file as one message, with its line ends as they are");
}

std::vector<CLI::Option*> add_doors(CLI::App& command, InProcess& in_process) {
  return {command.add_option("--input", in_process.inputs, "Send to this input, and not to all")
              ->allow_extra_args(false),
          command.add_option("--scratch", in_process.scratch,
                             "Where its journal is kept meanwhile (default /var/tmp)")};
}

std::vector<CLI::Option*> add_wire(CLI::App& command, LoadOptions& options) {
  const std::vector<std::string> framings{"mllp", "line", "length-prefix", "custom"};
  const std::vector<std::string> acks{"hl7", "any", "none"};
  const auto set_order = [&options](const std::string& order) {
    options.prefix.byte_order =
        text::lower(order) == "big" ? std::endian::big : std::endian::little;
  };
  CLI::Option* listen = command.add_option(
      "--listen", options.listen, "Be the far end at this host:port too, and check what arrives");
  return {listen,
          add_count(command, "--connections", options.connections, 65'536, "(default 1)"),
          add_word(command, "--framing", options.sending.framing, framings, "(default mllp)"),
          add_word(command, "--ack", options.sending.ack, acks,
                   "What answers a message (default hl7 with mllp, else none)"),
          command.add_option("--frame-start", options.delimiters.start, "For custom framing")
              ->transform(unescape),
          command.add_option("--frame-end", options.delimiters.end, R"(As in '\x03\r')")
              ->transform(unescape),
          command.add_option("--length-bytes", options.prefix.length_bytes, "(default 4)")
              ->check(CLI::IsMember({1, 2, 4})),
          add_parsed(command, "--byte-order", "TEXT", "(default big)", set_order)
              ->check(CLI::IsMember({"big", "little"}, CLI::ignore_case)),
          add_word(command, "--listen-framing", options.receiving.framing, framings,
                   "At the far end, if it differs")
              ->needs(listen),
          add_word(command, "--listen-ack", options.receiving.ack, acks, "The same")->needs(listen),
          add_duration(command, "--delay", options.delay,
                       "Be a slow far end, taking this long a message")
              ->needs(listen),
          add_count(command, "--backlog", options.backlog, 1e12,
                    "Messages that may be on their way to the far end (default 10k)")
              ->needs(listen),
          command.add_flag("--spin", options.spin, "Poll without ever sleeping")};
}

void add_pace(CLI::App& command, LoadOptions& options) {
  add_count(command, "--window", options.window, 1e9,
            "Unanswered messages on each connection (default 1; 10k without replies)");
  CLI::Option* rate =
      add_parsed(command, "--rate", "N",
                 "Messages a second, or a list as 1k,5k,20k (default: a closed loop)",
                 [&options](const std::string& written) {
                   options.rates.push_back(parse_amount(written, 1e9));
                 })
          ->delimiter(',')
          ->take_all();
  CLI::Option* p99 =
      add_duration(command, "--p99", options.p99, "Search for the highest rate that holds this p99")
          ->excludes(rate);
  CLI::Option* count =
      add_count(command, "--messages", options.count, 1e12, "Send so many, and end")->excludes(p99);
  add_duration(command, "--duration", options.duration,
               "Of each step (default 10s; 3s for several)")
      ->excludes(count);
  add_duration(command, "--warm-up", options.warm_up, "Before it (default 1s; 500ms for several)",
               Zero::allowed)
      ->excludes(count);
  add_duration(command, "--timeout", options.timeout,
               "How long the target may make no progress (default 10s)");
}

/// Gives these commands' exceptions their exit status.
Action guarded(Action action) {
  return [action = std::move(action)] {
    try {
      return action();
    } catch (const SetupError& error) {
      return print(error.problems());
    } catch (const Misuse& error) {
      std::cerr << "segue: " << text::printable(error.what()) << '\n';
      return exit_usage;
    }
  };
}

void add_load(CLI::App& app, Action& chosen) {
  const auto options = std::make_shared<LoadOptions>();
  CLI::App& command = *app.add_subcommand("load", "Put an endpoint or a configuration under load");
  command.add_option("ADDRESS_AND_FILES", options->messages.files,
                     "host:port unless there is --config, and then any files of messages");
  CLI::Option* config = command.add_option("--config", options->in_process.config,
                                           "Run these routes in this process, without sockets");
  for (CLI::Option* option : add_doors(command, options->in_process)) option->needs(config);
  command.add_option("--output", options->output, "Check what arrives at this output")
      ->needs(config);
  add_messages(command, options->messages);
  add_pace(command, *options);
  for (CLI::Option* option : add_wire(command, *options)) option->excludes(config);
  command.add_flag("--changed", options->changed, "The target changes messages, but not their ids");
  command.add_option("--save", options->save, "Write the run to this file as JSON");
  command.add_option("--html", options->html, "Write a report with plots to this file");
  command.add_flag("--json", options->json, "Print the run as one JSON object");
  command.add_flag("-q,--quiet", options->quiet, "Show no progress");

  CLI::App& compare = *command.add_subcommand("compare", "Compare two saved runs");
  compare.add_option("RUN", options->messages.files, "Before, and after")->required()->expected(2);
  compare.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([&chosen, &compare, options] {
    std::vector<std::string>& words = options->messages.files;
    if (compare.parsed()) {
      chosen = [&words, options] { return compare_loads(words[0], words[1], options->json); };
      return;
    }
    if (options->in_process.config.empty()) {
      if (words.empty()) throw CLI::RequiredError("An address or --config");
      options->address = words.front();
      words.erase(words.begin());
    }
    chosen = guarded([options] { return run_load(*options); });
  });
}

void add_tune(CLI::App& app, Action& chosen) {
  const auto options = std::make_shared<TuneOptions>();
  CLI::App& command =
      *app.add_subcommand("tune", "Try a configuration's routes under load with other settings");
  command.add_option("FILE", options->in_process.config, "The configuration")->required();
  command.add_option("MESSAGE_FILE", options->messages.files, "In place of generated messages");
  add_doors(command, options->in_process);
  add_messages(command, options->messages);
  add_word(command, "--goal", options->goal, {"throughput", "latency"}, "(default throughput)");
  add_parsed(
      command, "--rate", "N",
      "Messages a second at which to measure latency (default: a tenth of the most)",
      [&rate = options->rate](const std::string& written) { rate = parse_amount(written, 1e9); });
  add_duration(command, "--duration", options->duration, "Of each measurement (default 1s)");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([&chosen, options] { chosen = guarded([options] { return tune(*options); }); });
}

}  // namespace

void add_load_commands(CLI::App& app, Action& chosen) {
  add_load(app, chosen);
  add_tune(app, chosen);
}

}  // namespace segue::cli
