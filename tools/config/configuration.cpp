#include "tools/config/configuration.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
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
  bool has_search_index = true;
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
  table.read("search_index", storage.has_search_index);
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
    if (std::string_view("*?[\\").contains(letter)) literal += '\\';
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
  Configuration run(const fs::path& file, Extent extent) && {
    read_file(file, 0);
    if (extent == Extent::everything) {
      read_services();
      read_components();
    }
    return std::move(loaded_);
  }

 private:
  /// What one file declares.
  struct Part {
    std::string locker;
    std::vector<const toml::table*> tables;
    std::vector<const toml::table*> definitions;
    std::vector<const toml::table*> points;
    std::vector<const toml::table*> routes;
  };

  /// A fault in one of these is no reason to hold messages up.
  void read_services() {
    const auto is_sound = [this](const toml::table* source, auto read) {
      if (source == nullptr) return false;
      const std::size_t before = loaded_.resource_problems.size();
      Table table(*source, loaded_.resource_problems);
      read(table);
      table.finish();
      return loaded_.resource_problems.size() == before;
    };
    const auto read_admin = [this](Table& table) {
      loaded_.admin_table = table.spelling();
      loaded_.console = read_console(table);
    };
    const auto read_notifications = [this](Table& table) {
      read_thresholds(table, loaded_.profiles.defaults);
      loaded_.webhook = read_webhook(table);
    };
    if (!is_sound(admin_, read_admin)) loaded_.console.reset();
    if (!is_sound(notifications_, read_notifications)) loaded_.webhook = {};
  }

  /// Kind by kind, as a route may name what a later file declares.
  void read_components() {
    std::map<std::string, Resources> lockers;
    const auto resources_of = [&](const Part& part) -> Resources& {
      return lockers[text::lower(text::trim(part.locker))];
    };
    for (const auto& [kind, read] : {std::pair(&Part::tables, &read_lookup_table),
                                     std::pair(&Part::definitions, &read_definition)}) {
      for (const Part& part : parts_) {
        for (const toml::table* source : part.*kind) {
          std::ranges::move(read(*source, resources_of(part)),
                            std::back_inserter(loaded_.resource_problems));
        }
      }
    }
    for (const Part& part : parts_) {
      Locker locker = loaded_.topology.locker(part.locker);
      for (const toml::table* point : part.points) read_point(*point, locker, loaded_.profiles);
      for (const toml::table* route : part.routes) {
        read_route(*route, locker, resources_of(part), loaded_.profiles);
      }
    }
  }

  // NOLINTBEGIN(misc-no-recursion): see deepest_include

  void read_file(const fs::path& file, std::size_t depth) {
    std::error_code unresolved;
    if (!seen_.insert(fs::weakly_canonical(file, unresolved)).second && !unresolved) return;
    try {
      const toml::table& root =
          roots_.emplace_back(toml::parse(read_text_file(file, largest_file), file.string()));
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
      for (const char* key : {"engine", "admin", "notifications"}) {
        table.forbid(key, "belongs in the main file, not in one that is included");
      }
    }
    std::string name = Topology::main_locker;
    table.read("locker", name);
    loaded_.lockers.emplace_back(text::trim(name));
    parts_.push_back({name, table.tables("lookup"), table.tables("definition"),
                      table.tables("point"), table.tables("route")});

    std::vector<std::string> patterns;
    table.read("include", patterns);
    if (!patterns.empty() && depth == deepest_include) {
      return table.complain("include",
                            text::join("includes nest ", deepest_include, " deep at most"));
    }
    for (std::string& pattern : patterns) {
      std::ranges::replace(pattern, '\\', '/');
      const std::vector<fs::path> files = match(file.parent_path(), pattern);
      if (files.empty()) explain_no_match(table, file.parent_path(), pattern);
      for (const fs::path& included : files) read_file(included, depth + 1);
    }
  }

  // NOLINTEND(misc-no-recursion)

  /// A wildcard may match nothing, but a missing folder before it may be a slip.
  void explain_no_match(Table& table, const fs::path& folder, const std::string& pattern) {
    const std::size_t wildcard = pattern.find_first_of("*?[");
    const bool has_wildcard = wildcard != std::string::npos;
    const std::string fixed =
        has_wildcard ? pattern.substr(0, pattern.rfind('/', wildcard) + 1) : pattern;
    if (::access((folder / "." / fixed).c_str(), R_OK) == 0) return;
    if (has_wildcard && errno == ENOENT) {
      return warn(table, "include",
                  "there is no folder " + text::quote(fixed) + ", so nothing is included from it");
    }
    table.complain("include", "cannot read " + text::quote(fixed) + ": " +
                                  std::generic_category().message(errno));
  }

  void warn(const Table& table, std::string_view key, std::string cause) {
    loaded_.warnings.push_back(locate({.cause = std::move(cause)}, table.origin_of(key)));
  }

  void read_settings(Table& table, const fs::path& file) {
    loaded_.options.origin = {.file = file.string(), .line = 1};
    Storage storage;
    table.read_table("engine", [&](Table& engine) {
      loaded_.engine_table = engine.spelling();
      read_storage(engine, storage);
      read_engine(engine, loaded_.options);
    });
    admin_ = table.table("admin");
    notifications_ = table.table("notifications");
    loaded_.has_search_index = storage.durability == Durability::disk && storage.has_search_index;
    if (!storage.data_dir.empty()) loaded_.data_dir = file.parent_path() / storage.data_dir;
    loaded_.options.store = storage.durability == Durability::disk
                                ? journal::store(loaded_.data_dir, storage.journal)
                                : in_memory;
  }

  Configuration loaded_;
  std::set<fs::path> seen_;
  std::deque<toml::table> roots_;
  std::vector<Part> parts_;
  const toml::table* admin_ = nullptr;
  const toml::table* notifications_ = nullptr;
};

std::vector<Problem> in_file_order(std::vector<Problem> problems) {
  std::ranges::sort(problems, {}, [](const Problem& problem) {
    return std::tie(problem.file, problem.line, problem.cause);
  });
  return problems;
}

}  // namespace

Configuration load(const fs::path& file, Extent extent) { return Loader().run(file, extent); }

std::vector<Problem> all_problems(const Configuration& configuration) {
  std::vector<Problem> problems = check(configuration.topology, configuration.options);
  std::ranges::copy(configuration.problems, std::back_inserter(problems));
  std::ranges::copy(configuration.resource_problems, std::back_inserter(problems));
  return in_file_order(std::move(problems));
}

std::vector<Problem> all_warnings(const Configuration& configuration) {
  std::vector<Problem> all = warnings(configuration.topology, configuration.options);
  std::ranges::copy(configuration.warnings, std::back_inserter(all));
  return in_file_order(std::move(all));
}

}  // namespace segue::config
