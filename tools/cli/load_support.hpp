#pragma once

#include <string>

#include "tools/cli/measuring.hpp"
#include "tools/cli/signals.hpp"
#include "tools/load/engine_target.hpp"
#include "tools/load/generator.hpp"

/// What `segue load` and `segue tune` have in common.
namespace segue::cli {

enum class Content : std::uint8_t { hl7, hl7_if_it_fits, text };

/// From the files, or else generated.
load::Script script_of(const Messages& messages, Content content);

load::Doors doors_of(const InProcess& in_process);

/// Tells standard error how a run is going: on a terminal in one line, and otherwise in a line a
/// second. Make it before any engine.
class Ticker {
 public:
  explicit Ticker(bool is_quiet);
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() { clear(); }

  /// Returns false if a signal has asked for the end.
  bool show(const std::string& title, const load::Progress& progress);
  void clear();

 private:
  const Signals signals_;
  const bool is_quiet_;
  const bool is_terminal_;
  bool has_line_ = false;
  std::size_t calls_ = 0;
};

}  // namespace segue::cli
