#include "tools/config/configuration.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>
#include <tuple>

#include <segue/engine.hpp>
#include <segue/journal.hpp>
#include <segue/reactor.hpp>
#include <segue/text.hpp>

#include "tools/config/readers.hpp"
#include "tools/files.hpp"

namespace segue::config {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = std::size_t{64} << 20;
constexpr std::size_t deepest_include = 32;

enum class Durability : std::uint8_t { disk, memory };

/// What `[engine]` says of where messages are kept.
struct Storage {
  Durability durability = Durability::disk;
  std::string data_dir = "segue-data";
  journal::Options journal;
};

void read_storage(Table& table, Storage& storage) {
  table.read("durability", storage.durability,
             {{"disk", Durability::disk}, {"memory", Durability::memory}});
  const bool has_data_dir = table.has("data_dir");
  if (has_data_dir && !table.read("data_dir", storage.data_dir)) {
    storage.data_dir.clear();
  } else if (storage.data_dir.empty()) {
    table.complain("data_dir", "data_dir is empty");
  }
  table.read("history_age", storage.journal.history_age);
  table.read_size("history_size", storage.journal.history_bytes);
  if (std::size_t bytes = 0; table.read_size("min_free_space", bytes)) {
    storage.journal.min_free_bytes = bytes;
  }
}

void read_engine(Table& table, EngineOptions& options) {
  options.origin = table.origin();
  if (table.read("workers", options.workers) && options.workers == 0) {
    table.complain("workers", "workers must be at least 1");
  }
  table.read("cpus", options.cpus);
  table.read("idle", options.idle, {{"adaptive", Idle::adaptive}, {"spin", Idle::spin}});
  table.read("batch_size", options.batch_size);
  table.read("cpu_counters", options.cpu_counters);
  table.read("max_router_sends", options.max_router_sends);
  table.read_size("error_queue_size", options.error_queue_bytes);
  table.read("stop_timeout", options.stop_timeout);

  io::ReactorOptions reactor;
  table.read("io", reactor.backend,
             {{"auto", io::Backend::automatic},
              {"uring", io::Backend::uring},
              {"epoll", io::Backend::epoll}});
  table.read_size("partial_frames_size", reactor.partial_frame_bytes);
  options.io = io::reactor(reactor);
}

/// Sorted. Only the pattern has wildcards: the folder's own name stays text.
std::vector<fs::path> match(const fs::path& folder, const std::string& pattern) {
  std::string literal;
  for (const char letter : folder.string()) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) literal += '\\';
    literal += letter;
  }
  glob_t found{};
  glob((fs::path(literal) / pattern).c_str(), 0, nullptr, &found);  // NOLINT(concurrency-mt-unsafe)
  std::vector<fs::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

class Loader {
 public:
  Configuration run(const fs::path& file) && {
    read_file(file, 0);
    return std::move(loaded_);
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): see deepest_include

  void read_file(const fs::path& file, std::size_t depth) {
    std::error_code unresolved;
    if (!seen_.insert(fs::weakly_canonical(file, unresolved)).second && !unresolved) return;
    try {
      const toml::table root = toml::parse(read_text_file(file, largest_file), file.string());
      Table table(root, loaded_.problems);
      read_root(table, file, depth);
      table.finish();
    } catch (const toml::parse_error& error) {
      loaded_.problems.push_back({.cause = std::string(error.description()),
                                  .file = file.string(),
                                  .line = error.source().begin.line});
    } catch (const FileError& error) {
      loaded_.problems.push_back({.cause = error.what(), .file = file.string()});
    }
  }

  void read_root(Table& table, const fs::path& file, std::size_t depth) {
    if (depth == 0) {
      read_settings(table, file);
    } else {
      table.forbid("engine", "belongs in the main file, not in one that is included");
    }
    std::string name = Topology::main_locker;
    table.read("locker", name);
    Locker locker = loaded_.topology.locker(name);
    for (const toml::table* point : table.tables("point")) read_point(*point, locker);
    for (const toml::table* route : table.tables("route")) read_route(*route, locker);

    std::vector<std::string> patterns;
    table.read("include", patterns);
    if (!patterns.empty() && depth == deepest_include) {
      return table.complain("include",
                            text::join("includes nest ", deepest_include, " deep at most"));
    }
    for (std::string& pattern : patterns) {
      std::ranges::replace(pattern, '\\', '/');
      const std::vector<fs::path> files = match(file.parent_path(), pattern);
      // A wildcard may match nothing, but what comes before it must be there.
      const std::size_t wildcard = pattern.find_first_of("*?[");
      const std::string fixed = wildcard == std::string::npos
                                    ? pattern
                                    : pattern.substr(0, pattern.rfind('/', wildcard) + 1);
      if (files.empty() && access((file.parent_path() / "." / fixed).c_str(), R_OK) != 0) {
        table.complain("include", "cannot read " + text::quote(fixed) + ": " +
                                      std::generic_category().message(errno));
      }
      for (const fs::path& included : files) read_file(included, depth + 1);
    }
  }

  // NOLINTEND(misc-no-recursion)

  void read_settings(Table& table, const fs::path& file) {
    loaded_.options.origin = {.file = file.string(), .line = 1};
    Storage storage;
    table.read_table("engine", [&](Table& engine) {
      loaded_.engine_table = engine.spelling();
      read_storage(engine, storage);
      read_engine(engine, loaded_.options);
    });
    if (!storage.data_dir.empty()) loaded_.data_dir = file.parent_path() / storage.data_dir;
    loaded_.options.store = storage.durability == Durability::disk
                                ? journal::store(loaded_.data_dir, storage.journal)
                                : in_memory;
  }

  Configuration loaded_;
  std::set<fs::path> seen_;
};

std::vector<Problem> in_file_order(std::vector<Problem> problems) {
  std::ranges::sort(problems, {}, [](const Problem& problem) {
    return std::tie(problem.file, problem.line, problem.cause);
  });
  return problems;
}

}  // namespace

Configuration load(const fs::path& file) { return Loader().run(file); }

std::vector<Problem> all_problems(const Configuration& configuration) {
  std::vector<Problem> problems = check(configuration.topology, configuration.options);
  std::ranges::copy(configuration.problems, std::back_inserter(problems));
  return in_file_order(std::move(problems));
}

std::vector<Problem> all_warnings(const Configuration& configuration) {
  return in_file_order(warnings(configuration.topology, configuration.options));
}

}  // namespace segue::config
