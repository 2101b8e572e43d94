#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include <segue/directory.hpp>
#include <segue/journal.hpp>
#include <segue/segue.hpp>

#include "bench/rows/rows.hpp"
#include "bench/support/contest.hpp"
#include "bench/support/cores.hpp"
#include "bench/support/disk.hpp"
#include "tools/files.hpp"

namespace segue::bench {
namespace {

/// Microseconds for each file that passes one point, while the other is stopped.
double time_point(Engine& engine, const char* point, std::size_t files) {
  const Time start = now();
  engine.start(point);
  while (engine.status(point).traffic.messages < files) {
    require(ns_between(start, now()) < 600e9, "the files did not all pass");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  engine.stop(point);
  return ns_between(start, now()) / 1e3 / static_cast<double>(files);
}

void measure(Figures& figures, const std::string& name, std::size_t files) {
  const Scratch data(scratch_place);
  const std::filesystem::path in = data.path() / "in";
  const std::filesystem::path out = data.path() / "out";
  for (const auto* folder : {&in, &out}) create_directory(*folder);
  const std::string body(1024, 'x');
  for (std::size_t number = 0; number < files; ++number)
    std::ofstream(in / std::to_string(number)) << body;
  sync();  // Otherwise the smaller lot is still only in memory, and cheaper to delete.

  Topology topology;
  topology.point("In", Mode::input, directory::point({.path = in, .settle = {}})).startup =
      Startup::manual;
  topology.point("Out", Mode::output, directory::point({.path = out})).startup = Startup::manual;
  topology.route("Relay").from("In").to("Out");
  Engine engine(std::move(topology),
                {.store = journal::store(data.path() / "data"), .cpus = {far_core()}});
  figures[name + ", in"] = time_point(engine, "In", files);
  figures[name + ", out"] = time_point(engine, "Out", files);
  const auto is_whole = [&body](const auto& entry) { return entry.file_size() == body.size(); };
  require(is_empty(in) &&
              std::cmp_equal(
                  std::ranges::count_if(std::filesystem::directory_iterator(out), is_whole), files),
          "files were lost or repeated");
}

Figures round() {
  Figures figures;
  measure(figures, "10,000", 10'000);
  measure(figures, "100,000", 100'000);
  return figures;
}

}  // namespace

void enter_directory() {
  enter({.name = "directory",
         .title = "microseconds for each file of 1 KiB: read, journalled and deleted; written, "
                  "flushed and renamed",
         .rounds = 1,
         .prepare = [] { return round; },
         .targets = {at_most(2, "100,000, in", "10,000, in"),
                     at_most(2, "100,000, out", "10,000, out")}});
}

}  // namespace segue::bench
