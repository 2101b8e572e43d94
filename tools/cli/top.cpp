#include <array>
#include <cstdlib>
#include <iostream>
#include <thread>
#include <utility>

#include <segue/text.hpp>

#include "tools/cli/measuring.hpp"
#include "tools/cli/remote.hpp"
#include "tools/cli/signals.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/figures.hpp"
#include "tools/watch/screen.hpp"

namespace segue::cli {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

int show_once(const Remote& remote, std::chrono::nanoseconds length, bool json) {
  const Json before = remote.get("status");
  std::this_thread::sleep_for(length);
  const Json interval = watch::interval_of(before, remote.get("status"));
  const watch::Bottleneck bottleneck = watch::find_bottleneck(interval);
  if (!json) {
    for (const watch::Line& line : lay_out(interval, bottleneck)) std::cout << line.text << '\n';
    return exit_success;
  }
  const auto print = [](const char* kind, const Json& fields) {
    Json line{{"kind", kind}};
    line.update(fields);
    std::cout << admin::to_line(line) << '\n';
  };
  print("bottleneck", describe(bottleneck));
  print("engine", interval["engine"]);
  for (const Json& worker : interval["workers"]) print("worker", worker);
  for (const Json& route : interval["routes"]) print("route", route);
  for (const Json& point : interval["points"]) print("point", point);
  return exit_success;
}

void draw(const Json& interval, watch::Size size) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): none is set
  const char* marked = std::getenv("NO_COLOR") != nullptr ? "\x1B[1m" : "\x1B[1;31m";
  const std::array<const char*, 4> looks{"", "\x1B[7m", marked, "\x1B[2m"};
  std::string frame = text::join("\x1B[H\x1B[1msegue top\x1B[m  over ",
                                 figures::time(1e9 * interval["engine"]["seconds"].get<double>()),
                                 "; q quits\x1B[K");
  --size.rows;
  for (const auto& [words, look] : lay_out(interval, watch::find_bottleneck(interval), size)) {
    frame += text::join("\n\x1B[K", looks.at(static_cast<std::size_t>(look)), words, "\x1B[m");
  }
  std::cout << frame << "\x1B[J" << std::flush;
}

/// Replaces `status`, and returns the interval since. Null while the engine is away.
Json read_on(const Remote& remote, Json& status) try {
  const Json before = std::exchange(status, remote.get("status"));
  const bool is_same_run =
      !before.is_null() && before["engine"]["uptime_ns"] < status["engine"]["uptime_ns"];
  return is_same_run ? watch::interval_of(before, status) : Json();
} catch (const std::runtime_error&) {
  return status = nullptr;
}

int show_live(const Remote& remote, std::chrono::nanoseconds length) {
  Json status = remote.get("status");
  const Signals signals;
  const Terminal terminal;
  Json interval;
  winsize drawn{};
  auto next_reading = steady_clock::now() + std::min<decltype(length)>(length, 200ms);
  while (text::lower(terminal.await_key(50ms)) != 'q' && signals.wait(0) == 0) {
    if (steady_clock::now() >= next_reading) {
      interval = read_on(remote, status);
      if (interval.is_null()) {
        std::cout << "\x1B[H\x1B[JWaiting for the engine; q quits" << std::flush;
      }
      next_reading = steady_clock::now() + length;
      drawn = {};
    }
    const winsize size = Terminal::size();
    if (interval.is_null() || (size.ws_row == drawn.ws_row && size.ws_col == drawn.ws_col)) {
      continue;
    }
    draw(interval, {.columns = size.ws_col, .rows = size.ws_row});
    drawn = size;
  }
  return exit_success;
}

}  // namespace

int top(const Target& target, const TopOptions& options) {
  const Remote remote(target);
  const std::chrono::nanoseconds length = options.interval.value_or(1s);
  const bool is_live = !options.once && !target.json && isatty(STDOUT_FILENO) != 0;
  return is_live ? show_live(remote, length) : show_once(remote, length, target.json);
}

}  // namespace segue::cli
