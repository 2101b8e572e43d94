#include "tools/cli/load_support.hpp"

#include <unistd.h>

#include <array>
#include <format>
#include <iostream>

#include "tools/cli/message_file.hpp"
#include "tools/figures.hpp"

namespace segue::cli {

load::Script script_of(const Messages& messages, Content content) {
  if (messages.files.empty()) {
    const std::size_t size = messages.size.value_or(1024);
    const bool is_hl7 = content == Content::hl7 || (content == Content::hl7_if_it_fits &&
                                                    size >= load::Script::least_hl7_bytes());
    return is_hl7 ? load::Script::hl7(size) : load::Script::text(size);
  }
  if (messages.size) throw Misuse("--size is for generated messages, not for files");
  std::vector<std::string> bodies;
  for (const std::string& file : messages.files) {
    std::string body = read_body(file, messages.raw, Several::join);
    if (messages.raw || !is_hl7(body)) {
      bodies.push_back(std::move(body));
      continue;
    }
    try {
      std::ranges::move(split_messages({std::move(body)}), std::back_inserter(bodies));
    } catch (const FileError& error) {
      throw std::runtime_error(file + ": " + error.what());
    }
  }
  return load::Script(std::move(bodies));
}

load::Doors doors_of(const InProcess& in_process) {
  // /tmp is often in memory, where a flush costs nothing.
  return {.inputs = in_process.inputs,
          .scratch = in_process.scratch.empty() ? "/var/tmp" : in_process.scratch};
}

Ticker::Ticker(bool is_quiet) : is_quiet_(is_quiet), is_terminal_(isatty(STDERR_FILENO) != 0) {}

bool Ticker::show(const std::string& title, const load::Progress& progress) {
  if (!is_quiet_ && (is_terminal_ || ++calls_ % 4 == 0)) {
    const perf::Distribution& times = progress.lately.latency_ns;
    const std::string p99 =
        times.empty() ? "-" : figures::time(static_cast<double>(times.percentile(99)));
    const std::array phases{"warming up", "measuring", "draining"};
    clear();
    std::cerr << std::format(
        "{} {:5.1f} s  {:<10}  {:>5}/s  p99 {:>7}  {} under way{}", title, progress.seconds,
        phases.at(static_cast<std::size_t>(progress.phase)), figures::amount(progress.lately.rate),
        p99, figures::amount(static_cast<double>(progress.under_way)), is_terminal_ ? "" : "\n");
    has_line_ = is_terminal_;
  }
  return signals_.wait(0) == 0;
}

void Ticker::clear() {
  if (std::exchange(has_line_, false)) std::cerr << "\r\x1B[K";
}

}  // namespace segue::cli
