#pragma once

#include <CLI/CLI.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "tools/config/values.hpp"

namespace segue::cli {

/// What the command line comes to, once it has been parsed.
using Action = std::function<int()>;

// Each adds some commands. The one that is given sets `chosen`.

/// Those that work on an engine or its data.
void add_operator_commands(CLI::App& app, Action& chosen);

/// `load` and `tune`.
void add_load_commands(CLI::App& app, Action& chosen);

/// Two hidden ones, which make the manual page and the shell's completions from all the others.
void add_reference_commands(CLI::App& app, Action& chosen);

/// An option whose value is given to `parse`, which may throw `CLI::ValidationError`.
inline CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& type,
                               const std::string& about,
                               const std::function<void(std::string)>& parse) {
  return command.add_option(name)->description(about)->type_name(type)->each(parse);
}

enum class Zero : std::uint8_t { refused, allowed };

template <class Duration>
CLI::Option* add_duration(CLI::App& command, const std::string& name, Duration& value,
                          const std::string& about, Zero zero = Zero::refused) {
  return add_parsed(command, name, "DURATION", about, [&value, zero](const std::string& written) {
    const auto length = config::parse_duration(written == "0" ? "0s" : written);
    if (!length) throw CLI::ValidationError("needs a unit, as in 500ms or 30s");
    if (length->count() == 0 && zero == Zero::refused) throw CLI::ValidationError("is zero");
    value = *length;
  });
}

}  // namespace segue::cli
