#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <segue/declarations.hpp>

#include "kernel/routing/names.hpp"

namespace segue::config {

/// Beyond these, a notification is raised. Zero is never.
struct Thresholds {
  std::chrono::nanoseconds idle = std::chrono::hours(1);
  std::chrono::nanoseconds unconnected = std::chrono::minutes(5);
  std::size_t queue_size = 10'000;
  std::chrono::nanoseconds queue_age = std::chrono::minutes(10);
  std::chrono::nanoseconds certificate = std::chrono::days(30);  ///< Before it expires.
};

/// What the file says of a route or point, as far as operators are shown it.
struct Profile {
  std::string type = "route";
  Mode mode = Mode::unknown;
  std::string address{};
  std::optional<WallTime> certificate_expiry{};
  Startup startup = Startup::third;
  bool only_if_previously_running = false;
  RouteOptions route{};
  std::vector<std::string> definitions{};
  Thresholds thresholds{};
  std::vector<std::string> former_names{};

  [[nodiscard]] bool is_input_router() const noexcept {
    return type == "router" && mode == Mode::input;
  }
};

class Profiles {
 public:
  void add(ComponentKind kind, const Declaration& declared, Profile profile) {
    profile.startup = declared.startup;
    profile.only_if_previously_running = declared.only_if_previously_running;
    for (const std::string& former : declared.renamed_from)
      profile.former_names.push_back(names::absolute(declared.locker, former));
    all_.emplace(std::pair(kind, names::folded(names::absolute(declared.locker, declared.name))),
                 std::move(profile));
  }

  /// A plain one for a name that a reload has only just brought.
  [[nodiscard]] const Profile& of(ComponentKind kind, std::string_view name) const {
    const auto found = all_.find({kind, names::folded(name)});
    return found != all_.end() ? found->second : plain_;
  }

  Thresholds defaults;
  std::optional<WallTime> console_certificate_expiry;

 private:
  std::map<std::pair<ComponentKind, std::string>, Profile> all_;
  Profile plain_;
};

}  // namespace segue::config
